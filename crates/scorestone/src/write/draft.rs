//! An Attempt before it is certified.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fs::File;

use crate::Result;
use crate::record::{Facts, Message, Run};
use crate::secrets::Redactor;

/// The bytes of a new Attachment.
#[derive(Debug)]
pub enum AttachmentData {
    /// Bytes in memory.
    Bytes(Vec<u8>),
    /// JSON in memory that may hold configuration. The values of its credential fields count as secrets.
    Json(Vec<u8>),
    /// A whole regular file, which is streamed. It must not change until the Attempt is certified.
    File(File),
}

/// Bytes to be bound to an Attempt.
#[derive(Debug)]
pub struct NewAttachment {
    /// Its name, which no other Attachment of the Attempt has.
    pub name: String,
    /// Its bytes.
    pub data: AttachmentData,
}

impl NewAttachment {
    /// An Attachment of bytes in memory.
    pub fn bytes(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), data: AttachmentData::Bytes(bytes.into()) }
    }

    /// An Attachment of [JSON](AttachmentData::Json) that may hold configuration.
    pub fn json(name: impl Into<String>, json: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), data: AttachmentData::Json(json.into()) }
    }
}

/// An Attempt to be certified, with its evidence.
#[derive(Debug)]
pub struct Draft {
    /// What it states.
    pub facts: Facts,
    /// Its transcript.
    pub messages: Vec<Message>,
    /// Its Attachments.
    pub attachments: Vec<NewAttachment>,
    /// Its finished root Run. Without one the Run happened elsewhere, and the id is derived from the rest.
    pub root: Option<Run>,
    /// Its other evidence Runs. Certifying saves them with the root.
    pub runs: Vec<Run>,
    /// Whether Messages and Attachments are bound but not stored. The ids are the same either way.
    pub scores_only: bool,
}

impl Draft {
    /// A draft without evidence.
    pub fn new(facts: Facts) -> Self {
        Self {
            facts,
            messages: Vec::new(),
            attachments: Vec::new(),
            root: None,
            runs: Vec::new(),
            scores_only: false,
        }
    }

    /// Removes secrets from its names, inline value, Messages and Attachments. A file that has any is replaced
    /// by a clean temporary copy.
    pub(crate) fn redact(&mut self, redactor: &Redactor) -> Result<()> {
        redactor.facts(&mut self.facts)?;
        self.messages.iter_mut().flat_map(Message::texts_mut).for_each(|text| redactor.string(text));
        let mut renamed = BTreeSet::new();
        for (index, attachment) in self.attachments.iter_mut().enumerate() {
            if let Cow::Owned(name) = redactor.text(&attachment.name) {
                attachment.name = if renamed.insert(name.clone()) { name } else { format!("{name} {index}") };
            }
            match &mut attachment.data {
                AttachmentData::Bytes(bytes) => redactor.contents(bytes)?,
                AttachmentData::Json(json) => redactor.json_contents(json)?,
                AttachmentData::File(file) => redactor.file(file)?,
            }
        }
        Ok(())
    }
}
