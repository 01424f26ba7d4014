use rustc_hash::{FxHashMap, FxHashSet};

use super::key::primitive_name;
use super::{Error, MAX_ANCESTORS, Method};

/// The descriptor of the root of Java's class hierarchy.
pub(super) const OBJECT: &str = "Ljava/lang/Object;";

/// A field that a class declares.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema))]
pub struct JavaField {
    /// Its name.
    pub name: String,
    /// The descriptor of its type.
    #[cfg_attr(feature = "serde", serde(rename = "type"))]
    pub descriptor: String,
    /// Whether it belongs to the class.
    #[cfg_attr(feature = "serde", serde(rename = "static"))]
    pub is_static: bool,
}

/// A method or constructor that a class declares.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema))]
pub struct JavaMethod {
    /// Its name.
    pub name: String,
    /// Its descriptor.
    pub descriptor: String,
}

/// A class that a loader can define.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema))]
pub struct JavaClass {
    /// Its descriptor.
    pub name: String,
    /// The descriptor of its superclass; `None` stands for `Object`.
    #[cfg_attr(feature = "serde", serde(rename = "super"))]
    pub superclass: Option<String>,
    /// Its own fields.
    pub fields: Vec<JavaField>,
    /// Its own methods.
    pub methods: Vec<JavaMethod>,
}

/// The virtual machine that a library is used in: its class loaders, and the compiler's services.
#[derive(Debug)]
pub struct Runtime<'a> {
    pub(super) scopes: Vec<Scope<'a>>,
    pub(super) capabilities: FxHashSet<&'a str>,
}

impl<'a> Runtime<'a> {
    /// Each scope lists all that one accessing class can see. Scopes share nothing.
    pub fn new(scopes: &'a [Vec<JavaClass>], capabilities: &'a [String]) -> Result<Self, Error> {
        let scopes = scopes.iter().map(|classes| Scope::new(classes)).collect::<Result<_, _>>()?;
        Ok(Self { scopes, capabilities: capabilities.iter().map(String::as_str).collect() })
    }

    /// The first scope that has this class.
    pub(super) fn home_of(&self, class: &str) -> Option<usize> {
        self.scopes.iter().position(|scope| scope.sees(class))
    }
}

#[derive(Debug)]
struct Members<'a> {
    superclass: Option<&'a str>,
    fields: FxHashSet<&'a JavaField>,
    methods: FxHashSet<(&'a str, &'a str)>,
}

/// The classes that one loader can load.
#[derive(Debug)]
pub(super) struct Scope<'a> {
    classes: FxHashMap<&'a str, Members<'a>>,
}

impl<'a> Scope<'a> {
    fn new(declared: &'a [JavaClass]) -> Result<Self, Error> {
        let refusal = |name: &str, problem: String| Err(Error::Class { name: name.into(), problem });
        let mut scope = Self { classes: FxHashMap::default() };
        for class in declared {
            let members = Members {
                superclass: class.superclass.as_deref().filter(|&name| name != OBJECT),
                fields: class.fields.iter().collect(),
                methods: class.methods.iter().map(|method| (&*method.name, &*method.descriptor)).collect(),
            };
            if scope.classes.insert(&class.name, members).is_some() {
                return refusal(&class.name, "one scope has it twice".into());
            }
        }
        let mut unloadable = Vec::new();
        for JavaClass { name, .. } in declared {
            if scope.lineage(name).nth(MAX_ANCESTORS + 1).is_some() {
                return refusal(
                    name,
                    format!("its superclasses form a cycle or are more than {MAX_ANCESTORS}"),
                );
            }
            // A class whose superclass is missing fails to load just as a missing class does.
            if !scope.lineage(name).all(|ancestor| scope.classes.contains_key(ancestor)) {
                unloadable.push(name.as_str());
            }
        }
        for name in unloadable {
            scope.classes.remove(name);
        }
        Ok(scope)
    }

    /// The class, then its superclasses.
    fn lineage<'s>(&'s self, class: &'s str) -> impl Iterator<Item = &'s str> {
        std::iter::successors(Some(class), |&class| self.classes.get(class)?.superclass)
    }

    pub fn sees(&self, descriptor: &str) -> bool {
        let element = descriptor.trim_start_matches('[');
        descriptor == "V" || primitive_name(element).is_some() || self.classes.contains_key(element)
    }

    /// Graal searches the declared methods and constructors, and a class initializer is neither.
    pub fn declares(&self, method: &Method) -> bool {
        let holder = self.classes.get(method.holder.as_str());
        method.name != "<clinit>"
            && holder.is_some_and(|class| class.methods.contains(&(&*method.name, &*method.descriptor)))
    }

    /// The class that declares a field: the holder for a static one, and the topmost ancestor for any other.
    pub fn declarer<'s>(&'s self, holder: &'s str, field: &JavaField) -> Option<&'s str> {
        let searched = self.lineage(holder).take(if field.is_static { 1 } else { usize::MAX });
        searched
            .filter(|&class| self.classes.get(class).is_some_and(|class| class.fields.contains(field)))
            .last()
    }
}
