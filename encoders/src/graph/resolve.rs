use super::error::below;
use super::runtime::Scope;
use super::{Error, JavaField, Method, Runtime};

/// An entry of a library's object table, as it is shipped.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema))]
#[cfg_attr(feature = "serde", serde(tag = "kind", rename_all = "snake_case"))]
pub enum Symbol {
    /// An object that needs no resolution.
    Plain,
    /// A type.
    Type {
        /// Its descriptor.
        holder: String,
    },
    /// A method or constructor of the holder itself.
    Method(Method),
    /// A field.
    Field {
        /// The descriptor of the class where the search starts.
        holder: String,
        /// What must match.
        #[cfg_attr(feature = "serde", serde(flatten))]
        field: JavaField,
    },
    /// The bytecode of a method. It resolves as the method does.
    Bytecode(Method),
    /// Two stamps, each of which may name a type. One accessing class must see both.
    StampPair {
        /// The type of the stamp that the compiler may rely on.
        trusted: Option<String>,
        /// The type of the stamp that still needs a check.
        unchecked: Option<String>,
    },
    /// A service of the compiler's runtime. No accessing class plays a part.
    Capability {
        /// The name of its class.
        name: String,
    },
    /// A method that the parser left unresolved. No library should hold one, so it is fatal.
    UnresolvedMethod,
}

/// What a symbol turned out to be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Resolved {
    /// The object itself.
    Plain,
    /// The runtime's service.
    Capability,
    /// A type, member or stamp pair.
    Found {
        /// The scope of the accessing class that found it.
        scope: usize,
        /// The type, or the member's declaring class. For a stamp pair, the first type that it names.
        holder: Option<String>,
    },
}

/// A library's objects. Each is resolved on first use, and the first success serves all later uses.
#[derive(Clone, Debug)]
pub struct ObjectTable {
    entries: Vec<(Symbol, Option<Resolved>)>,
}

impl ObjectTable {
    /// A table in which nothing is resolved yet.
    pub fn new(symbols: impl IntoIterator<Item = Symbol>) -> Self {
        Self { entries: symbols.into_iter().map(|symbol| (symbol, None)).collect() }
    }

    /// The symbol at this index.
    pub fn symbol(&self, object: usize) -> Option<&Symbol> {
        self.entries.get(object).map(|(symbol, _)| symbol)
    }

    /// What the object at this index has resolved to, if it has.
    pub fn resolved(&self, object: usize) -> Option<&Resolved> {
        self.entries.get(object)?.1.as_ref()
    }

    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    /// Tries the scopes of the accessing classes in order.
    ///
    /// A scope that lacks a class or a method passes the request on, and [`Error::Unresolved`] means that
    /// all did. [`Error::Fatal`] ends the search at once. Neither is remembered.
    pub fn resolve(
        &mut self,
        object: usize,
        runtime: &Runtime,
        accessing: &[usize],
    ) -> Result<&Resolved, Error> {
        let object = below("object index", object as u64, self.entries.len())?;
        for &scope in accessing {
            below("scope", scope as u64, runtime.scopes.len())?;
        }
        match &mut self.entries[object] {
            (_, Some(resolved)) => Ok(resolved),
            (symbol, cache) => {
                let found =
                    search(symbol, runtime, accessing).map_err(|problem| Error::Fatal { object, problem })?;
                Ok(cache.insert(found.ok_or(Error::Unresolved { object })?))
            }
        }
    }
}

/// `Ok(None)` when every scope passed the request on, and `Err` with what was fatal.
fn search(symbol: &Symbol, runtime: &Runtime, accessing: &[usize]) -> Result<Option<Resolved>, &'static str> {
    let first =
        |fits: &dyn Fn(&Scope) -> bool| accessing.iter().copied().find(|&scope| fits(&runtime.scopes[scope]));
    let found = |scope, holder: Option<&str>| Resolved::Found { scope, holder: holder.map(String::from) };
    Ok(match symbol {
        Symbol::Plain => Some(Resolved::Plain),
        Symbol::Capability { name } if runtime.capabilities.contains(name.as_str()) => {
            Some(Resolved::Capability)
        }
        Symbol::Capability { .. } => return Err("the runtime lacks this capability"),
        Symbol::UnresolvedMethod => return Err("it is a bare unresolved method"),
        Symbol::Type { holder } => first(&|scope| scope.sees(holder)).map(|scope| found(scope, Some(holder))),
        Symbol::Method(method) | Symbol::Bytecode(method) => {
            first(&|scope| scope.declares(method)).map(|scope| found(scope, Some(&method.holder)))
        }
        Symbol::StampPair { trusted, unchecked } => {
            let types = || trusted.iter().chain(unchecked).map(String::as_str);
            first(&|scope| types().all(|name| scope.sees(name))).map(|scope| found(scope, types().next()))
        }
        Symbol::Field { holder, field } => {
            let Some(scope) = first(&|scope| scope.sees(holder) && scope.sees(&field.descriptor)) else {
                return Ok(None);
            };
            let declarer =
                runtime.scopes[scope].declarer(holder, field).ok_or("the holder has no such field")?;
            Some(found(scope, Some(declarer)))
        }
    })
}
