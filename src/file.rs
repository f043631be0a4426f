//! A file as the core sees it: read once, and never again from the disk.

use std::sync::{Arc, LazyLock};

use crate::text::{Document, OverLimit, is_markdown};
use crate::{Digest, Error, Result};

/// A file of either side.
#[derive(Debug, Clone)]
pub struct File {
    /// Its path, in Unicode normal form C.
    pub path: Arc<str>,
    /// What it holds.
    pub content: Content,
    /// The digest of what it holds.
    pub digest: Digest,
    /// Its executable bit, where the file system has one.
    pub executable: Option<bool>,
}

/// What a [`File`] holds.
#[derive(Debug, Clone)]
pub enum Content {
    /// Sentences. Identical files share them.
    Markdown(Arc<Document>),
    /// Anything else; the text is there when a lint or a ref needs it.
    Other(Option<Arc<str>>),
    /// A symbolic link, which is compared by its target and never followed.
    Link,
}

impl File {
    /// A file with this text, split into sentences if its name says that it is Markdown.
    ///
    /// # Errors
    /// When it is Markdown and past a limit.
    pub fn new(path: &str, text: impl Into<String>) -> Result<Self> {
        let text = text.into();
        let (digest, content) = if is_markdown(path) {
            let over = |limit: OverLimit| Error::in_file(path, limit);
            let document = Document::parse(text).map_err(over)?;
            (Digest::of(document.source()), Content::Markdown(document.into()))
        } else {
            let digest = Digest::of_stream(text.as_bytes()).map_err(Error::new)?;
            (digest, Content::Other(Some(text.into())))
        };
        Ok(Self { path: path.into(), content, digest, executable: None })
    }

    /// Whether it is split into sentences.
    pub fn is_markdown(&self) -> bool {
        matches!(self.content, Content::Markdown(_))
    }

    /// Its sentences: none, if it is not Markdown.
    pub fn document(&self) -> &Document {
        match &self.content {
            Content::Markdown(document) => document,
            _ => no_sentences(),
        }
    }

    /// Its text, if that was kept.
    pub fn text(&self) -> Option<&str> {
        match &self.content {
            Content::Markdown(document) => Some(document.source()),
            Content::Other(text) => text.as_deref(),
            Content::Link => None,
        }
    }
}

/// The sentences of a file that is not there.
pub(crate) fn no_sentences() -> &'static Document {
    static EMPTY: LazyLock<Document> = LazyLock::new(Document::default);
    &EMPTY
}
