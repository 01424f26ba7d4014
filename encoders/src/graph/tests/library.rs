use rstest::rstest;

use super::*;

fn entry(key: &str, receiver: Option<&str>, start_offset: usize) -> Entry {
    Entry { key: key.into(), receiver: receiver.map(String::from), start_offset, ..Entry::default() }
}

#[rstest]
#[case("static", None, Ok(Some(1)))]
#[case("virtual", Some("A"), Ok(Some(4)))]
#[case("virtual", Some("B"), Ok(Some(3)))]
#[case("unknown", Some("A"), Ok(None))]
#[case("static", Some("A"), Err("a static entry takes no receiver"))]
#[case("virtual", None, Err("a virtual entry needs a receiver"))]
#[case("virtual", Some("C"), Err("no entry has exactly this receiver class"))]
fn finding(
    #[case] key: &str,
    #[case] receiver: Option<&str>,
    #[case] start: Result<Option<usize>, &'static str>,
) {
    let chain =
        [("A", 2), ("B", 3), ("A", 4)].map(|(receiver, start)| entry("virtual", Some(receiver), start));
    let directory = Directory::new([entry("static", None, 1)].into_iter().chain(chain)).unwrap();
    let found = directory.find(key, receiver).map(|entry| entry.map(|entry| entry.start_offset));
    assert_eq!(found, start.map_err(|problem| Error::Entry { key: key.into(), problem }));
}

#[rstest]
fn a_static_entry_stands_alone(
    #[values([None, None], [None, Some("A")], [Some("A"), None])] receivers: [Option<&str>; 2],
) {
    assert!(Directory::new(receivers.map(|receiver| entry("k", receiver, 0))).is_err());
}

#[rstest]
#[case(Context::InlineDuringParsing, Some(0))]
#[case(Context::InlineAfterParsing, Some(1))]
#[case(Context::RootCompilation, Some(3))]
#[case(Context::RootCompilationEncoding, Some(3))]
fn substitutions(#[case] context: Context, #[case] start: Option<usize>) {
    let keys = [
        "pINLINE_DURING_PARSING",
        "pINLINE_AFTER_PARSING",
        "pROOT_COMPILATION",
        "pROOT_COMPILATION_ENCODING",
    ];
    let directory = Directory::new((0..4).map(|start| entry(keys[start], None, start))).unwrap();
    assert_eq!(directory.substitution("p", context).ok().map(|entry| entry.start_offset), start);
    assert!(directory.substitution("q", context).is_err());
    assert!(!directory.is_snippet(&context.key("p")));
}

#[test]
fn parameter_information() {
    let this = Parameter { name: Some("this".into()), binding: Binding::Constant, non_null: true };
    let snippet = |receiver, parameters: &[Parameter]| Entry {
        parameters: Some(parameters.into()),
        ..entry("k", receiver, 0)
    };
    let newest = [this.clone(), Parameter::default()];
    let directory = Directory::new([snippet(Some("A"), &newest[..1]), snippet(Some("B"), &newest)]).unwrap();
    assert_eq!((directory.is_snippet("k"), directory.parameters("k")), (true, Some(&newest[..])));
    assert!(!directory.is_snippet("other"));

    assert!(Directory::new([snippet(Some("A"), &newest[1..])]).is_err());
    assert!(Directory::new([snippet(None, &vec![Parameter::default(); 32])]).is_ok());
    assert!(Directory::new([snippet(None, &vec![this; 33])]).is_err());
}

fn field(name: &str, descriptor: &str, is_static: bool) -> JavaField {
    JavaField { name: name.into(), descriptor: descriptor.into(), is_static }
}

fn class(name: &str, superclass: Option<&str>, fields: &[JavaField], methods: &[&str]) -> JavaClass {
    let methods =
        methods.iter().map(|&name| JavaMethod { name: name.into(), descriptor: "(I)I".into() }).collect();
    JavaClass { name: name.into(), superclass: superclass.map(String::from), fields: fields.into(), methods }
}

/// Scope 0 has a `Sub` that cannot be loaded, scope 1 has a `Base` with next to nothing, and scope 2 has all.
fn scopes() -> Vec<Vec<JavaClass>> {
    let (hidden, value) = (field("f", "I", false), field("v", "LValue;", false));
    let sub = class("LSub;", Some("LBase;"), std::slice::from_ref(&hidden), &[]);
    let base = class(
        "LBase;",
        Some("Ljava/lang/Object;"),
        &[hidden, value.clone(), field("s", "I", true)],
        &["m", "<init>", "<clinit>"],
    );
    vec![
        vec![sub.clone()],
        vec![class("LBase;", None, &[value], &[])],
        vec![base, sub, class("LValue;", None, &[], &[])],
    ]
}

fn type_named(holder: &str) -> Symbol {
    Symbol::Type { holder: holder.into() }
}

fn method(holder: &str, name: &str) -> Method {
    Method::new(holder, name, "(I)I")
}

fn member(holder: &str, name: &str, descriptor: &str, is_static: bool) -> Symbol {
    Symbol::Field { holder: holder.into(), field: field(name, descriptor, is_static) }
}

fn pair(trusted: Option<&str>, unchecked: Option<&str>) -> Symbol {
    Symbol::StampPair { trusted: trusted.map(String::from), unchecked: unchecked.map(String::from) }
}

fn found(scope: usize, holder: &str) -> Result<Resolved, Error> {
    Ok(Resolved::Found { scope, holder: Some(holder.into()) })
}

const UNRESOLVED: Result<Resolved, Error> = Err(Error::Unresolved { object: 0 });

fn fatal(problem: &'static str) -> Result<Resolved, Error> {
    Err(Error::Fatal { object: 0, problem })
}

#[rstest]
#[case(Symbol::Plain, Ok(Resolved::Plain))]
#[case(type_named("LBase;"), found(1, "LBase;"))]
#[case(type_named("LSub;"), found(2, "LSub;"))]
#[case(type_named("[[LValue;"), found(2, "[[LValue;"))]
#[case(type_named("[I"), found(0, "[I"))]
#[case(type_named("V"), found(0, "V"))]
#[case(type_named("LOther;"), UNRESOLVED)]
#[case(Symbol::Method(method("LBase;", "m")), found(2, "LBase;"))]
#[case(Symbol::Method(method("LBase;", "<init>")), found(2, "LBase;"))]
#[case(Symbol::Method(method("LBase;", "<clinit>")), UNRESOLVED)]
#[case(Symbol::Method(Method::new("LBase;", "m", "(I)J")), UNRESOLVED)]
#[case(Symbol::Bytecode(method("LBase;", "m")), found(2, "LBase;"))]
#[case(Symbol::Bytecode(method("LSub;", "m")), UNRESOLVED)]
#[case(member("LSub;", "f", "I", false), found(2, "LBase;"))]
#[case(member("LBase;", "v", "LValue;", false), found(2, "LBase;"))]
#[case(member("LBase;", "f", "I", false), fatal("the holder has no such field"))]
#[case(member("LSub;", "s", "I", true), fatal("the holder has no such field"))]
#[case(member("LOther;", "f", "I", false), UNRESOLVED)]
#[case(pair(Some("LBase;"), Some("LValue;")), found(2, "LBase;"))]
#[case(pair(None, Some("LBase;")), found(1, "LBase;"))]
#[case(pair(None, None), Ok(Resolved::Found { scope: 0, holder: None }))]
#[case(Symbol::Capability { name: "Offered".into() }, Ok(Resolved::Capability))]
#[case(Symbol::Capability { name: "Other".into() }, fatal("the runtime lacks this capability"))]
#[case(Symbol::UnresolvedMethod, fatal("it is a bare unresolved method"))]
fn resolving(#[case] symbol: Symbol, #[case] result: Result<Resolved, Error>) {
    let (scopes, capabilities) = (scopes(), ["Offered".to_owned()]);
    let runtime = Runtime::new(&scopes, &capabilities).unwrap();
    assert_eq!(ObjectTable::new([symbol]).resolve(0, &runtime, &[0, 1, 2]).cloned(), result);
}

#[test]
fn only_success_is_remembered() {
    let scopes = scopes();
    let runtime = Runtime::new(&scopes, &[]).unwrap();
    let mut table = ObjectTable::new([member("LBase;", "s", "I", true)]);
    assert_eq!(table.resolve(0, &runtime, &[0]).cloned(), UNRESOLVED);
    assert!(matches!(table.resolve(0, &runtime, &[1]), Err(Error::Fatal { .. })));
    assert_eq!(table.resolved(0), None);
    assert_eq!(table.resolve(0, &runtime, &[2, 1]).cloned(), found(2, "LBase;"));
    assert_eq!(table.resolve(0, &runtime, &[1]).cloned(), found(2, "LBase;"));
    assert_eq!(table.resolved(0), found(2, "LBase;").ok().as_ref());
    assert!(matches!(table.resolve(1, &runtime, &[]), Err(Error::OutOfRange { what: "object index", .. })));
    assert!(matches!(table.resolve(0, &runtime, &[3]), Err(Error::OutOfRange { what: "scope", .. })));
}

#[test]
fn impossible_scopes_are_refused() {
    let line = |ancestors: usize| {
        let parent = |index: usize| (index < ancestors).then(|| format!("L{};", index + 1));
        vec![
            (0..=ancestors)
                .map(|index| class(&format!("L{index};"), parent(index).as_deref(), &[], &[]))
                .collect(),
        ]
    };
    assert!(Runtime::new(&line(MAX_ANCESTORS), &[]).is_ok());
    assert!(Runtime::new(&line(MAX_ANCESTORS + 1), &[]).is_err());
    assert!(Runtime::new(&[vec![class("LA;", Some("LA;"), &[], &[])]], &[]).is_err());
    assert!(Runtime::new(&[vec![class("LA;", None, &[], &[]); 2]], &[]).is_err());
}

/// Calls `Base.m` and then `Base.<init>`, and uses the first and the last of three parameters.
fn library() -> Library {
    let nodes = "1 Start next=2; 2 Invoke callTarget=5 extra=7 next=3 context=1; 3 Invoke callTarget=6 next=4 context=1;
        4 Return result=8; 5 Target targetMethod=2; 6 Target targetMethod=0; 7 Parameter; 8 Parameter index=2";
    let encoded = written(Dialect::Jdk11, &[graph(3, nodes)]).unwrap();
    let symbols =
        [Symbol::Method(method("LBase;", "<init>")), Symbol::Plain, Symbol::Method(method("LBase;", "m"))];
    let start = encoded.start_offsets[0];
    let entries = [
        Entry { original: Some("Base.m(int)".into()), ..entry("Value.s(int, int, int)", None, start) },
        entry("Value.v(int, int)", Some("Value"), start),
        entry("Gone.s(int, int, int)", None, start),
        entry("pluginINLINE_AFTER_PARSING", None, start),
    ];
    Library {
        dialect: Dialect::Jdk11,
        classes: class_table(&encoded),
        objects: ObjectTable::new(encoded.object_table.iter().map(|&object| symbols[object].clone())),
        bytes: encoded.bytes,
        directory: Directory::new(entries).unwrap(),
    }
}

#[test]
fn a_snippet_gets_its_constants() {
    let (scopes, mut library) = (scopes(), library());
    let runtime = Runtime::new(&scopes, &[]).unwrap();
    let snippet = Method::new("LValue;", "s", "(III)V");
    let instance = library.snippet(&runtime, &snippet, None, &[None, Some('b'), Some('c')]).unwrap().unwrap();
    assert_eq!(Vec::from_iter(instance.constants), [(7, 'c')]);
    assert_eq!(Vec::from_iter(instance.graph.nodes.iter().map(|node| node.id)), [1, 2, 3, 4, 5, 8, 9]);
    assert_eq!(instance.calls_to_original, [2]);
    assert_eq!(library.objects.resolved(1), found(2, "LBase;").ok().as_ref());

    assert!(library.snippet::<char>(&runtime, &snippet, None, &[]).unwrap().unwrap().constants.is_empty());
    assert_eq!(
        library.snippet(&runtime, &snippet, None, &[Some('a')]),
        Err(Error::Arguments { given: 1, wanted: 3 })
    );
    assert_eq!(library.snippet::<char>(&runtime, &method("LValue;", "s"), None, &[]), Ok(None));
}

#[test]
fn a_virtual_snippet_needs_its_receiver_bound() {
    let (scopes, mut library) = (scopes(), library());
    let runtime = Runtime::new(&scopes, &[]).unwrap();
    let mut call = |this| {
        library.snippet(&runtime, &Method::new("LValue;", "v", "(II)V"), Some("Value"), &[this, None, None])
    };
    let instance = call(Some('a')).unwrap().unwrap();
    assert_eq!((Vec::from_iter(instance.constants), instance.calls_to_original), (vec![(5, 'a')], vec![]));
    assert!(call(None).is_err());
}

#[test]
fn a_snippet_whose_class_is_gone_resolves_through_object() {
    let mut scopes = scopes();
    let call = |scopes: &[Vec<JavaClass>]| {
        library().snippet::<char>(
            &Runtime::new(scopes, &[])?,
            &Method::new("LGone;", "s", "(III)V"),
            None,
            &[],
        )
    };
    assert_eq!(call(&scopes), Err(Error::Unresolved { object: 1 }));
    scopes[2].push(class("Ljava/lang/Object;", None, &[], &[]));
    assert!(call(&scopes).unwrap().is_some());
}

#[rstest]
#[case::plugin_first("LPlugin;", 0)]
#[case::then_the_original("LBare;", 0)]
#[case::another_plugin("LValue;", 2)]
fn a_substitution_tries_two_classes(#[case] plugin_class: &str, #[case] scope: usize) {
    let base = class("LBase;", None, &[], &["m", "<init>"]);
    let other = |name| class(name, None, &[], &[]);
    let scopes = [vec![base.clone(), other("LPlugin;")], vec![other("LBare;")], vec![base, other("LValue;")]];
    let (runtime, mut library) = (Runtime::new(&scopes, &[]).unwrap(), library());
    let original = method("LBase;", "<init>");
    let instance = library
        .substitution(&runtime, "plugin", plugin_class, Context::InlineAfterParsing, &original)
        .unwrap();
    assert_eq!(instance.calls_to_original, [3]);
    assert_eq!(library.objects.resolved(1), found(scope, "LBase;").ok().as_ref());
}

#[test]
fn a_partial_intrinsic_call_is_to_the_original() {
    let (scopes, mut library) = (scopes(), library());
    library
        .classes
        .iter_mut()
        .filter(|class| class.name == "Target")
        .for_each(|class| class.name = "PartialIntrinsicCallTargetNode".into());
    let instance = library.snippet::<char>(
        &Runtime::new(&scopes, &[]).unwrap(),
        &Method::new("LValue;", "s", "(III)V"),
        None,
        &[],
    );
    assert_eq!(instance.unwrap().unwrap().calls_to_original, [2, 3]);
}
