//! OpenJ9's cpIndex word.
