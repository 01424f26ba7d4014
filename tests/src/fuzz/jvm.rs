use super::Target;

pub static TARGETS: &[Target] = &[];
