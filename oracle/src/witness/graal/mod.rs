//! The real Graal as a witness of encoded graphs, in two releases.
//!
//! A Java program, compiled on the spot, drives the compiler that lives inside the JVM. It rebuilds the
//! suite's own graphs from real nodes for Graal's encoder, and has Graal's decoder list their bytes. In a
//! survey, Graal also exports graphs of its own making.

mod driver;
mod survey;

use anyhow::Result;
use driver::{GRAALVM_22, JDK_11, Release};

use super::{Hearing, Method, Testimony, Tier, Witness};
use crate::case::{Case, Reply};
use crate::suite::Suite;
use crate::suites::graph::{Graph, GraphGraalVm22, GraphJdk16};

const UNWITNESSED: &str = "rests on reading alone";

pub static WITNESSES: &[Witness] = &[
    long(
        "graal-jdk11",
        &[Graph::NAME],
        driver::JDK_11_TOOLS,
        Method::Cases(|hearing| examine(&JDK_11, hearing)),
    ),
    long(
        "graal-jdk11",
        &[Graph::NAME],
        driver::JDK_11_TOOLS,
        Method::Survey(|| survey::run::<Graph>(&JDK_11)),
    ),
    long(
        "graalvm-22",
        &[GraphGraalVm22::NAME, Graph::NAME],
        driver::GRAALVM_22_TOOLS,
        Method::Cases(|hearing| examine(&GRAALVM_22, hearing)),
    ),
    long(
        "graalvm-22",
        &[GraphGraalVm22::NAME],
        driver::GRAALVM_22_TOOLS,
        Method::Survey(|| survey::run::<GraphGraalVm22>(&GRAALVM_22)),
    ),
    Witness {
        name: "graal-jdk16",
        suites: &[GraphJdk16::NAME],
        tools: &[],
        version: Some(UNWITNESSED),
        tier: Tier::Standard,
        excuses: "",
        method: Method::Cases(|hearing| Ok(vec![Testimony::not_covered(UNWITNESSED); hearing.cases.len()])),
    },
];

const fn long(
    name: &'static str,
    suites: &'static [&'static str],
    tools: &'static [&'static crate::system::Tool],
    method: Method,
) -> Witness {
    Witness { name, suites, tools, version: None, tier: Tier::Long, excuses: "", method }
}

fn examine(release: &Release, hearing: &Hearing) -> Result<Vec<Testimony>> {
    // Keys, look-up and resolution are the same in every dialect.
    let is_asked = |case: &&Case| {
        hearing.suite == release.suite || matches!(&*case.form, "method_key" | "lookup" | "resolve")
    };
    let requests: Vec<String> = hearing.cases.iter().filter(is_asked).map(|case| case.input_json()).collect();
    let mut replies = release.compile()?.ask(&requests)?.into_iter();
    let testimony = |case: &Case| match is_asked(&case).then(|| replies.next()).flatten() {
        Some(Reply::Unsupported(why)) => Testimony::not_covered(why),
        Some(reply) => Testimony::Answer(reply),
        None => Testimony::not_covered("this Graal writes another dialect"),
    };
    Ok(hearing.cases.iter().map(testimony).collect())
}
