//! Class, jar and dex files.
