//! Bounds on the time and memory that one method can take.

use super::Fault;

/// The longest code that a class file may hold.
pub const MAX_CODE_BYTES: usize = 65_535;

/// How deep subroutines may nest.
pub const MAX_NESTING: u8 = 200;

/// What the analysis of one method may use. The defaults are far above what compilers emit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Call chains: the ways to reach a subroutine through others.
    pub chains: u64,
    /// Bytes of stored frames and edges.
    pub bytes: u64,
    /// Slots copied, compared or scanned.
    pub steps: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { chains: 65_536, bytes: 268_435_456, steps: 4_000_000_000 }
    }
}

/// Counts what has been used of the [`Limits`].
#[derive(Clone, Copy, Debug)]
pub(super) struct Budget {
    limits: Limits,
    left: Limits,
}

impl Budget {
    /// What it costs to follow an edge, apart from the slots that go along it.
    const EDGE_STEPS: u64 = 64;

    pub fn new(limits: Limits) -> Self {
        Self { limits, left: limits }
    }

    pub fn add_chain(&mut self) -> Result<(), Fault> {
        take(&mut self.left.chains, 1, Fault::TooManyChains(self.limits.chains))
    }

    pub fn keep(&mut self, bytes: usize) -> Result<(), Fault> {
        take(&mut self.left.bytes, bytes as u64, Fault::TooMuchMemory(self.limits.bytes))
    }

    pub fn spend(&mut self, steps: u64) -> Result<(), Fault> {
        take(&mut self.left.steps, steps, Fault::TooMuchWork(self.limits.steps))
    }

    /// Pays for `count` passes over `bytes` bytes.
    pub fn pass(&mut self, count: usize, bytes: usize) -> Result<(), Fault> {
        self.spend(count as u64 * (bytes as u64 + Self::EDGE_STEPS))
    }
}

fn take(left: &mut u64, amount: u64, fault: Fault) -> Result<(), Fault> {
    *left = left.checked_sub(amount).ok_or(fault)?;
    Ok(())
}
