//! The canonical writer.
#![expect(missing_docs, reason = "only the codecs see it, and each scalar has the method of its name")]

use uuid::Uuid;

use crate::{Canonical, Collection, Error, Float, MAX_DEPTH, depth, string};

/// Writes one value as canonical text, element by element.
#[derive(Debug, Default)]
pub struct Writer {
    out: String,
    needs_space: bool,
    depth: usize,
    too_deep: bool,
}

impl Writer {
    /// The text of the value that `write` writes. Fails if that nests too deep.
    pub fn encode(write: impl FnOnce(&mut Self)) -> Result<Canonical, Error> {
        let mut writer = Self { out: String::with_capacity(1024), ..Self::default() };
        write(&mut writer);
        if writer.too_deep { Err(Error::TooDeep) } else { Ok(Canonical(writer.out)) }
    }

    /// Writes a literal, or a keyword with its colon, that the program itself spells out.
    #[inline]
    pub fn word(&mut self, word: &'static str) -> &mut Self {
        self.element().push_str(word);
        self
    }

    /// Writes a keyword that the program itself spells out, given without its colon.
    pub fn keyword(&mut self, name: &'static str) {
        self.element().extend([":", name]);
    }

    pub fn bool(&mut self, value: bool) {
        self.word(if value { "true" } else { "false" });
    }

    #[inline]
    pub fn int(&mut self, value: i64) {
        self.element().push_str(itoa::Buffer::new().format(value));
    }

    /// Writes a float with the fewest digits that read back exactly.
    pub fn float(&mut self, value: Float) {
        self.element().push_str(value.spell(&mut ryu::Buffer::new()));
    }

    pub fn string(&mut self, text: &str) {
        string::quote(text, self.element());
    }

    pub fn uuid(&mut self, uuid: Uuid) {
        let out = self.element();
        out.push_str("#uuid \"");
        out.push_str(uuid.hyphenated().encode_lower(&mut Uuid::encode_buffer()));
        out.push('"');
    }

    /// Writes `nil`, or the value through `write`.
    #[inline]
    pub fn optional<T>(&mut self, value: Option<T>, write: impl FnOnce(&mut Self, T)) {
        match value {
            Some(value) => write(self, value),
            None => self.element().push_str("nil"),
        }
    }

    /// Writes a value that is already text.
    pub fn verbatim(&mut self, value: &Canonical) {
        self.too_deep |= !depth::measure(value.as_bytes()).is_ok_and(|depth| self.depth + depth <= MAX_DEPTH);
        self.element().push_str(value.as_str());
    }

    /// Writes a collection of fixed shape. A map's keys must be written in bytewise order.
    #[inline]
    pub fn within(&mut self, collection: Collection, write: impl FnOnce(&mut Self)) {
        if self.depth == MAX_DEPTH {
            self.too_deep = true;
            return;
        }
        self.element().push_str(collection.opener());
        self.needs_space = false;
        self.depth += 1;
        write(self);
        self.depth -= 1;
        self.needs_space = true;
        self.out.push(collection.closer().into());
    }

    #[inline]
    pub fn items<T>(&mut self, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut Self, T)) {
        self.within(Collection::Vector, |writer| items.into_iter().for_each(|item| write(writer, item)));
    }

    /// Writes a set or a map in canonical order. `write` writes one element, or one key and its value;
    /// keys must be distinct.
    pub fn sorted<T>(
        &mut self,
        collection: Collection,
        entries: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
        mut write: impl FnMut(&mut Self, T),
    ) {
        let entries = entries.into_iter();
        self.within(collection, |writer| {
            if entries.len() < 2 {
                return entries.for_each(|entry| write(writer, entry));
            }
            let start = writer.out.len();
            let spans: Vec<_> = entries
                .map(|entry| {
                    let from = writer.out.len() - start;
                    writer.needs_space = false;
                    write(writer, entry);
                    from..writer.out.len() - start
                })
                .collect();
            // The space after a key sorts below whatever could extend the key, so entries sort as keys do.
            let unsorted = writer.out.split_off(start);
            let mut texts: Vec<&str> = spans.into_iter().map(|span| &unsorted[span]).collect();
            texts.sort_unstable();
            writer.needs_space = false;
            texts.into_iter().for_each(|text| writer.element().push_str(text));
        });
    }

    #[inline]
    pub(crate) fn element(&mut self) -> &mut String {
        if std::mem::replace(&mut self.needs_space, true) {
            self.out.push(' ');
        }
        &mut self.out
    }
}
