use super::Error;

/// A method, named as a class file names it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema))]
pub struct Method {
    /// The descriptor of the declaring class, such as `Ljava/util/Map$Entry;`.
    pub holder: String,
    /// The method's name, or `<init>`.
    pub name: String,
    /// The method's descriptor, such as `([II)V`.
    pub descriptor: String,
}

impl Method {
    /// Names a method. Nothing is checked until the name is used.
    pub fn new(holder: &str, name: &str, descriptor: &str) -> Self {
        Self { holder: holder.into(), name: name.into(), descriptor: descriptor.into() }
    }

    /// The key under which a library files this method. It leaves out the return type, so a bridge method
    /// shares the key of its target.
    ///
    /// ```
    /// use jit_encoders::graph::Method;
    ///
    /// let method = Method::new("Lp/A$B;", "<init>", "([[ILjava/util/Map$Entry;)V");
    /// assert_eq!(method.key().unwrap(), "p.A$B.<init>(int[][], java.util.Map$Entry)");
    /// ```
    pub fn key(&self) -> Result<String, Error> {
        let holder = java_name(&self.holder).ok_or_else(|| Error::Descriptor(self.holder.clone()))?;
        Ok(format!("{holder}.{}({})", self.name, self.parameter_types()?.join(", ")))
    }

    /// The Java names of the declared parameters' types.
    pub(super) fn parameter_types(&self) -> Result<Vec<String>, Error> {
        parameter_types(&self.descriptor).ok_or_else(|| Error::Descriptor(self.descriptor.clone()))
    }
}

fn parameter_types(descriptor: &str) -> Option<Vec<String>> {
    let mut rest = descriptor.strip_prefix('(')?;
    let mut types = Vec::new();
    loop {
        if let Some(result) = rest.strip_prefix(')') {
            return (result == "V" || java_name(result).is_some()).then_some(types);
        }
        let (name, after) = split_type(rest)?;
        types.push(name);
        rest = after;
    }
}

/// The Java name of a field descriptor.
fn java_name(descriptor: &str) -> Option<String> {
    split_type(descriptor).filter(|(_, rest)| rest.is_empty()).map(|(name, _)| name)
}

/// The Java name of the field descriptor that `text` starts with, and what follows it.
fn split_type(text: &str) -> Option<(String, &str)> {
    let element = text.trim_start_matches('[');
    let (name, rest) = match element.split_at_checked(1)? {
        ("L", rest) => rest.split_once(';').filter(|(class, _)| is_class_name(class))?,
        (letter, rest) => (primitive_name(letter)?, rest),
    };
    Some((name.replace('/', ".") + &"[]".repeat(text.len() - element.len()), rest))
}

fn is_class_name(name: &str) -> bool {
    name.split('/').all(|part| !part.is_empty() && !part.contains(['.', '[']))
}

pub(super) fn primitive_name(descriptor: &str) -> Option<&'static str> {
    Some(match descriptor {
        "Z" => "boolean",
        "B" => "byte",
        "C" => "char",
        "S" => "short",
        "I" => "int",
        "J" => "long",
        "F" => "float",
        "D" => "double",
        _ => return None,
    })
}
