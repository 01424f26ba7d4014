use super::Fault;

pub fn published() -> Vec<Fault> {
    Vec::new()
}

pub fn systematic() -> Vec<Fault> {
    Vec::new()
}
