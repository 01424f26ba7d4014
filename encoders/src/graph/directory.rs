use rustc_hash::FxHashMap;

use super::Error;

/// What a snippet's annotations say of one parameter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Binding {
    /// An ordinary value.
    #[default]
    Value,
    /// Known when the snippet is instantiated. A receiver always is.
    Constant,
    /// An array that stands for a fixed number of values.
    Varargs,
}

/// One parameter of a snippet.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema))]
pub struct Parameter {
    /// Its name, if the class file kept it.
    pub name: Option<String>,
    /// How it gets its value.
    pub binding: Binding,
    /// Whether it is never null.
    pub non_null: bool,
}

/// Where a library keeps one graph.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema))]
pub struct Entry {
    /// A [method key](super::Method::key), or a [substitution key](Context::key).
    pub key: String,
    /// The receiver's exact class for a virtual entry, and `None` for a static one.
    pub receiver: Option<String>,
    /// Where the graph's trailer starts.
    pub start_offset: usize,
    /// The key of the method that the snippet stands in for.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
    pub original: Option<String>,
    /// A snippet's parameters, the receiver first. A substitution has `None`.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
    pub parameters: Option<Vec<Parameter>>,
}

/// When a method substitution is used. Each has a graph of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema))]
#[cfg_attr(feature = "serde", serde(rename_all = "SCREAMING_SNAKE_CASE"))]
pub enum Context {
    /// While the caller's bytecode is parsed.
    InlineDuringParsing,
    /// In a later inlining phase.
    InlineAfterParsing,
    /// When the substituted method is itself compiled.
    RootCompilation,
    /// The name under which the graph for [`RootCompilation`](Self::RootCompilation) is filed.
    RootCompilationEncoding,
}

impl Context {
    /// The key of a plugin's graph for this context.
    pub fn key(self, plugin: &str) -> String {
        let suffix = match self {
            Self::InlineDuringParsing => "INLINE_DURING_PARSING",
            Self::InlineAfterParsing => "INLINE_AFTER_PARSING",
            Self::RootCompilation | Self::RootCompilationEncoding => "ROOT_COMPILATION_ENCODING",
        };
        format!("{plugin}{suffix}")
    }
}

/// Finds graphs by key and receiver class.
#[derive(Clone, Debug, Default)]
pub struct Directory {
    /// For each key, one static entry or a chain of virtual ones, the newest last.
    chains: FxHashMap<String, Vec<Entry>>,
}

impl Directory {
    /// Registers the entries in order.
    pub fn new(entries: impl IntoIterator<Item = Entry>) -> Result<Self, Error> {
        let mut directory = Self::default();
        entries.into_iter().try_for_each(|entry| directory.register(entry))?;
        Ok(directory)
    }

    /// Adds an entry. A key has one static entry or any number of virtual ones.
    pub fn register(&mut self, entry: Entry) -> Result<(), Error> {
        if let Some(parameters) = &entry.parameters {
            if parameters.len() > 32 {
                return Err(refusal(&entry.key, "a snippet has at most 32 parameters"));
            }
            if entry.receiver.is_some()
                && parameters.first().map(|this| this.binding) != Some(Binding::Constant)
            {
                return Err(refusal(&entry.key, "a snippet's receiver is its first parameter, and constant"));
            }
        }
        if self.newest(&entry.key).is_some_and(|newest| newest.receiver.is_none() || entry.receiver.is_none())
        {
            return Err(refusal(&entry.key, "a static entry must be the only one of its key"));
        }
        self.chains.entry(entry.key.clone()).or_default().push(entry);
        Ok(())
    }

    /// The newest entry for exactly this receiver class, never a superclass. An unknown key gives `None`.
    pub fn find(&self, key: &str, receiver: Option<&str>) -> Result<Option<&Entry>, Error> {
        let Some(chain) = self.chains.get(key) else { return Ok(None) };
        let problem = match (&chain[0].receiver, receiver) {
            (None, _) => "a static entry takes no receiver",
            (_, None) => "a virtual entry needs a receiver",
            _ => "no entry has exactly this receiver class",
        };
        let entry = chain.iter().rfind(|entry| entry.receiver.as_deref() == receiver);
        entry.map(Some).ok_or_else(|| refusal(key, problem))
    }

    /// The entry of a method substitution, which must exist and be static.
    pub fn substitution(&self, plugin: &str, context: Context) -> Result<&Entry, Error> {
        let key = context.key(plugin);
        self.find(&key, None)?.ok_or_else(|| refusal(&key, "no graph for this plugin and context"))
    }

    /// Whether the key is that of a snippet, and not that of a substitution or of nothing.
    pub fn is_snippet(&self, key: &str) -> bool {
        self.parameters(key).is_some()
    }

    /// The parameters of the snippet with this key.
    pub fn parameters(&self, key: &str) -> Option<&[Parameter]> {
        self.newest(key)?.parameters.as_deref()
    }

    /// The key of the method that the snippet with this key stands in for.
    pub fn original(&self, key: &str) -> Option<&str> {
        self.newest(key)?.original.as_deref()
    }

    /// The head of a chain speaks for all of it.
    fn newest(&self, key: &str) -> Option<&Entry> {
        self.chains.get(key)?.last()
    }
}

fn refusal(key: &str, problem: &'static str) -> Error {
    Error::Entry { key: key.into(), problem }
}
