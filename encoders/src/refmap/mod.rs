//! Jikes RVM's reference maps.
