//! One suite's cases in a run. Random ones are made when asked for, so their number costs no memory,
//! and each depends only on the seed and its place, so jobs and shards agree on them.

use anyhow::{Result, bail};

use super::Selection;
use crate::case::Case;
use crate::report::Shard;
use crate::rng::Rng;
use crate::suite::AnySuite;

/// How often a random case is drawn again when the selection leaves it out.
const MOST_DRAWS: u64 = 10_000;

pub struct Cases {
    pub suite: &'static dyn AnySuite,
    /// Those of every shard.
    pub stored: Vec<Case>,
    /// Selected, but not of a form that the back end wants.
    pub withheld: Vec<Case>,
    random: u64,
    forms: Vec<String>,
    selection: Selection,
}

impl Cases {
    pub(super) fn new(
        suite: &'static dyn AnySuite,
        stored: Vec<Case>,
        withheld: Vec<Case>,
        mut forms: Vec<String>,
        selection: &Selection,
    ) -> Self {
        // A short run then samples other forms with each seed.
        Rng::new(selection.seed, &["forms", suite.name()]).shuffle(&mut forms);
        let random = if forms.is_empty() { 0 } else { selection.random };
        Self { suite, stored, withheld, random, forms, selection: selection.clone() }
    }

    /// Keeps the cases with these ids, random ones included.
    pub(super) fn only(mut self, ids: &[String]) -> Result<Self> {
        self.stored.retain(|case| ids.contains(&case.id));
        self.withheld.retain(|case| ids.contains(&case.id));
        for index in 0..std::mem::take(&mut self.random) {
            let case = self.draw(index)?;
            if ids.contains(&case.id) && self.stored.iter().all(|stored| stored.id != case.id) {
                self.stored.push(case);
            }
        }
        Ok(self)
    }

    pub(super) fn random_forms(&self) -> &[String] {
        &self.forms
    }

    pub fn shard(&self) -> Shard {
        self.selection.shard.unwrap_or(Shard::WHOLE)
    }

    /// The number of cases in this shard.
    pub fn count(&self) -> u64 {
        self.shard().share(self.stored.len() as u64 + self.random)
    }

    pub fn get(&self, nth: u64) -> Result<Case> {
        let position = self.shard().position(nth);
        match position.checked_sub(self.stored.len() as u64) {
            None => Ok(self.stored[position as usize].clone()),
            Some(index) => self.draw(index),
        }
    }

    fn draw(&self, index: u64) -> Result<Case> {
        let mut rng = Rng::nth(self.selection.seed, self.suite.name(), index);
        let mut form = &self.forms[(index % self.forms.len() as u64) as usize];
        for _ in 0..MOST_DRAWS {
            let case = self.suite.sample(form, &mut rng)?;
            if self.selection.admits(&case) {
                return Ok(case);
            }
            form = rng.pick(&self.forms);
        }
        bail!("no random case of {} fits the selection", self.suite.name())
    }
}
