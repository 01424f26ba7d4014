//! HotSpot's own maps, from JVMCI's `getOopMapAt`, at every call in JDK 25's `java.base`.
//!
//! HotSpot gives a call's arguments to the callee, so they are left out on our side too. The one other
//! difference is proved in each case: HotSpot enters a handler only from instructions that can throw, where we
//! follow the verifier and enter it from all that it covers. Analysed HotSpot's way, our map must equal its own.

use std::convert::Infallible;
use std::io::{self, Cursor};

use anyhow::{Result, ensure};
use jit_encoders::bytecode::Format;
use jit_encoders::slots::{self, Analysis, Handler, Points};

use super::{JAVA25, run_java};
use crate::case::Ruling;
use crate::jvm::dump::{Dump, Entry};
use crate::jvm::{Input, Scan, Tally};
use crate::report::{Example, Finding, SetAside, Verdict};
use crate::suite::Fault;
use crate::system::{Scratch, TextFile};
use crate::witness::Survey;

const FEWER_EDGES: &str =
    "HotSpot enters a handler only from instructions that can throw, and so keeps a dead reference";

pub fn survey() -> Result<Survey> {
    let scratch = Scratch::new()?;
    let archive = scratch.path().join("java.base.jar");
    let mut java = JAVA25.command()?;
    java.args(["-XX:+UnlockExperimentalVMOptions", "-XX:+EnableJVMCI", "--add-modules=jdk.internal.vm.ci"]);
    java.args(
        ["hotspot", "meta", "runtime"]
            .map(|it| format!("--add-exports=jdk.internal.vm.ci/jdk.vm.ci.{it}=ALL-UNNAMED")),
    );
    let maps = run_java(&mut java, include_str!("java/OopMaps.java"), Some(&archive), &[])?;
    compare(
        &Input::open(&archive, &[Format::Jvm])?,
        &Dump::read(TextFile::new("HotSpot", Cursor::new(maps)))?,
    )
}

#[derive(Default)]
struct Calls {
    equal: u64,
    explained: Vec<String>,
    unexplained: Vec<String>,
}

impl Tally for Calls {
    fn absorb(&mut self, later: Self) {
        self.equal += later.equal;
        self.explained.extend(later.explained);
        self.unexplained.extend(later.unexplained);
    }
}

fn compare(classes: &Input, maps: &Dump) -> Result<Survey> {
    let scan = Scan::run(classes, &[], &mut io::sink(), |method, _, calls: &mut Calls| {
        let entries = maps.entries_for(&method.name.parts());
        ensure!(entries.len() == 1, "HotSpot gave no maps");
        compare_method(method.jvm()?.0, &maps.entries[entries[0]], calls)
    })?;
    let mut survey = Survey {
        subject: "calls in JDK 25's java.base".into(),
        confirmed: scan.tally.equal,
        ..Survey::default()
    };
    for call in scan.tally.explained {
        SetAside::count_in(&mut survey.excused, FEWER_EDGES, || call);
    }
    for note in scan.tally.unexplained.into_iter().chain(scan.problems) {
        let ruling = Ruling::new(Verdict::Wrong, Fault::in_fields(["frames"]).note(note));
        survey.findings.push(Finding::new("maps", "hotspot-maps", ruling, Example::default()));
    }
    Ok(survey)
}

fn compare_method(method: &slots::Method<'_>, theirs: &Entry, calls: &mut Calls) -> Result<()> {
    let analysis = Analysis::of(method)?;
    for (offset, ours) in maps_at_calls(&analysis) {
        let listed = theirs.claims_at(offset).first().map(|claim| &claim.references);
        if listed == Some(&ours) {
            calls.equal += 1;
            continue;
        }
        let narrowed = slots::Method { handlers: narrowed_handlers(method, &analysis)?, ..method.clone() };
        let as_hotspot = maps_at_calls(&Analysis::of(&narrowed)?);
        let is_explained = as_hotspot.iter().any(|(at, map)| *at == offset && listed == Some(map));
        let call = format!(
            "{} at offset {offset}: we have {ours:?}, HotSpot {:?}",
            theirs.title(),
            listed.map_or(&[][..], |it| it)
        );
        if is_explained { &mut calls.explained } else { &mut calls.unexplained }.push(call);
    }
    Ok(())
}

/// The references at each call, without its arguments.
fn maps_at_calls(analysis: &Analysis<'_>) -> Vec<(usize, Vec<usize>)> {
    let mut maps = Vec::new();
    let Ok(()) = analysis.try_for_each(|site| {
        for map in site.maps().filter(|_| site.is_among(Points::Calls)) {
            maps.push((site.offset(), map.references().filter(|&slot| slot < map.first_operand()).collect()));
        }
        Ok::<_, Infallible>(())
    });
    maps
}

/// A row for each instruction that can throw and each handler that it can reach.
fn narrowed_handlers(method: &slots::Method<'_>, analysis: &Analysis<'_>) -> Result<Vec<Handler>> {
    let mut rows = Vec::new();
    analysis.try_for_each(|site| {
        let instruction = jit_encoders::bytecode::jvm::decode(method.code, site.offset())?;
        for row in
            method.handlers.iter().filter(|row| site.can_throw() && row.covers.contains(&site.offset()))
        {
            rows.push(Handler { covers: site.offset()..site.offset() + instruction.length, ..row.clone() });
            if row.catches_all {
                break;
            }
        }
        anyhow::Ok(())
    })?;
    Ok(rows)
}

#[cfg(test)]
mod tests {
    use jit_encoders::slots::{Constant, Signature};
    use rstest::rstest;

    use super::*;
    use crate::jvm::dump::Claim;

    /// `try { o = null; f(); } catch (Throwable t) { f(); }`, where `o` is local 0.
    #[rstest]
    #[case::equal(vec![1], [1, 0, 0])]
    #[case::stored_before_anything_can_throw(vec![0, 1], [0, 1, 0])]
    #[case::planted_fault(vec![0], [0, 0, 1])]
    fn only_the_known_difference_is_excused(#[case] in_handler: Vec<usize>, #[case] wanted: [usize; 3]) {
        let signature = Signature::parse(b"()V").unwrap();
        let method = slots::Method {
            signature: signature.clone(),
            is_static: true,
            is_synchronized: false,
            max_locals: 1,
            max_stack: 1,
            code: &[0x01, 0x4b, 0xb8, 0, 0, 0xb1, 0xb8, 0, 0, 0xb1],
            handlers: vec![Handler { covers: 0..5, target: 6, catches_all: true }],
            constants: &[Constant::Method(signature)],
        };
        let claims = [(2, vec![0]), (6, in_handler)].map(|(offset, references)| Claim {
            offset,
            callers: None,
            references,
        });
        let mut calls = Calls::default();
        compare_method(
            &method,
            &Entry { line: 1, name: Default::default(), claims: claims.into() },
            &mut calls,
        )
        .unwrap();
        assert_eq!([calls.equal as usize - 1, calls.explained.len(), calls.unexplained.len()], wanted);
    }
}
