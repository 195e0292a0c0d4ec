//! What the reader and the writer share: brackets, and text that is known to be canonical.

/// The three kinds of collection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collection {
    /// `[...]`
    Vector,
    /// `#{...}`
    Set,
    /// `{...}`
    Map,
}

impl Collection {
    pub(crate) fn opener(self) -> &'static str {
        match self {
            Self::Vector => "[",
            Self::Set => "#{",
            Self::Map => "{",
        }
    }

    pub(crate) fn closer(self) -> u8 {
        if self == Self::Vector { b']' } else { b'}' }
    }
}

/// A value held as its canonical text, which takes a fraction of the memory of its tree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Canonical(pub(crate) String);

impl Canonical {
    /// The text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The text's bytes.
    pub fn as_bytes(&self) -> &[u8] {
        self.0.as_bytes()
    }

    /// Gives up the text's bytes.
    pub fn into_bytes(self) -> Vec<u8> {
        self.0.into_bytes()
    }
}
