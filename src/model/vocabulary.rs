//! The enums whose variants users see by name, such as the kind and status of a finding and the verdict of a sentence.

use super::error::nearest;

/// Defines an enum whose variants have fixed public names, which `Display` and `Serialize` write.
macro_rules! vocabulary {
    ($(#[$doc:meta])* $type:ident { $($(#[$about:meta])* $variant:ident = $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $type { $($(#[$about])* $variant,)* }

        impl $type {
            /// Every variant, in the order of declaration.
            #[allow(dead_code, reason = "not every vocabulary is ever listed")]
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// Returns the name that users see and type for this variant, in files, command-line flags and reports.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }
        }

        impl ::std::fmt::Display for $type {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                f.pad(self.name())
            }
        }

        impl ::serde::Serialize for $type {
            fn serialize<S: ::serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.name())
            }
        }
    };
}
pub(crate) use vocabulary;

vocabulary! {
    /// What a finding is about.
    Kind {
        /// The project's copy of upstream differs from what the lock file recorded when it was pinned.
        UpstreamModified = "upstream-modified",
        /// An upstream file has no counterpart in the port.
        FileDropped = "file-dropped",
        /// A file of the port has no counterpart upstream.
        FileAdded = "file-added",
        /// The port has an upstream file, but not at the path that the config expects. The files were paired by
        /// content.
        FileMoved = "file-moved",
        /// A file that is not Markdown differs between upstream and the port.
        FileChanged = "file-changed",
        /// A file is executable upstream and not in the port, or the other way round.
        FileMode = "file-mode",
        /// The port has some consecutive sentences in another order, under another parent or in another file.
        Moved = "moved",
        /// An upstream sentence has no counterpart in the port.
        Dropped = "dropped",
        /// The port has changed a sentence, but so little that it still counts as carried.
        Reworded = "reworded",
        /// The port has changed a sentence so much, or in so important a word, that it does not count as carried.
        Altered = "altered",
        /// A sentence of the port has no counterpart upstream.
        Added = "added",
        /// The port contains text that a `[[forbid]]` rule bans.
        Forbidden = "forbidden",
        /// The port lacks text that a `[[require]]` rule demands.
        Required = "required",
        /// A link, an anchor or a path in the port points to something that does not exist.
        BrokenLink = "broken-link",
        /// A file's front matter breaks a rule for agent skills (`SKILL.md` files), or has an unsupported field.
        FrontMatter = "front-matter",
        /// A conflict marker is left over from a merge.
        ConflictMarker = "conflict-marker",
        /// A rename in the config has the placeholder reason `backlog`, so it still needs a real one.
        Rename = "rename",
        /// A row of the decisions file matches no finding, or a rename's old term appears nowhere upstream.
        Stale = "stale",
    }
}

vocabulary! {
    /// Whether a finding has been given a reason.
    Status {
        /// The finding has no reason, and fails the run.
        Unexplained = "unexplained",
        /// The finding has the placeholder reason `backlog`: it is known, but not yet reviewed.
        Backlog = "backlog",
        /// The finding passes because a waiver covers it, or because the `allow` setting lists its kind.
        Waived = "waived",
        /// A row of the decisions file gives the reason.
        Explained = "explained",
    }
}

vocabulary! {
    /// A detail of a finding: what sort of thing changed in the sentence, or what sort of text was dropped or added.
    Flag {
        /// A negation, such as "not" or "never", has changed.
        Negation = "negation",
        /// A word of obligation, such as "must" or "only", has changed.
        Obligation = "obligation",
        /// A number, in digits or in words, has changed.
        Number = "number",
        /// A line of code or a code span differs.
        Code = "code",
        /// The destination of a link has changed.
        Link = "link",
        /// The port has rewritten the block that holds this sentence, such as its paragraph, or has translated it.
        Rewritten = "rewritten",
    }
}

vocabulary! {
    /// What became of an upstream sentence.
    Verdict {
        /// The port has the same sentence, apart from formatting.
        Verbatim = "verbatim",
        /// Every difference is an instance of a rename.
        Renamed = "renamed",
        /// The port has changed the sentence, but so little that it still counts as carried.
        Reworded = "reworded",
        /// The port has changed the sentence too much for it to count as carried, or has changed a word such as "not".
        Altered = "altered",
        /// The sentence has no counterpart in the port.
        Dropped = "dropped",
    }
}

vocabulary! {
    /// How a whole file compares between upstream and the port.
    Disposition {
        /// The port has the same file, apart from formatting.
        Copied = "copied",
        /// The port has changed the file, and carries at least half of upstream's sentences.
        Adapted = "adapted",
        /// The port has the file, but carries fewer than half of upstream's sentences.
        Replaced = "replaced",
        /// Only upstream has the file.
        Omitted = "omitted",
        /// Only the port has the file.
        Added = "added",
    }
}

impl Kind {
    /// Whether findings of this kind are about a whole file, and not about a place in one.
    pub fn is_about_file(self) -> bool {
        use Kind::{FileAdded, FileChanged, FileDropped, FileMode, FileMoved, UpstreamModified};
        matches!(
            self,
            UpstreamModified | FileDropped | FileAdded | FileMoved | FileChanged | FileMode
        )
    }

    /// Returns the kind with this name, in any letter case. `_` or a space may stand for `-`.
    pub fn named(name: &str) -> Option<Self> {
        let same =
            |(a, b): (u8, u8)| a == b.to_ascii_lowercase() || a == b'-' && matches!(b, b'_' | b' ');
        let is_named = |kind: &&Self| {
            kind.name().len() == name.len() && kind.name().bytes().zip(name.bytes()).all(same)
        };
        Self::ALL.iter().find(is_named).copied()
    }

    pub(crate) fn unknown(name: &str) -> String {
        format!("unknown kind `{name}`{}", nearest(name, Self::ALL.iter().map(|kind| kind.name())))
    }

    /// Whether a finding of this kind can pass the gate, through a row, a waiver or the `allow` setting.
    pub fn is_explicable(self) -> bool {
        !matches!(self, Self::Stale | Self::UpstreamModified | Self::Rename)
    }

    /// Whether the `accept` command can record a reason for a finding of this kind. The reason goes into a row or, for
    /// a rename, into the config.
    pub(crate) fn takes_reason(self) -> bool {
        self.is_explicable() || self == Self::Rename
    }

    /// Returns this kind if it [can be explained](Self::is_explicable).
    ///
    /// # Errors
    /// When it cannot, with a message for the user.
    pub fn explicable(self) -> Result<Self, String> {
        self.is_explicable()
            .then_some(self)
            .ok_or_else(|| format!("`{self}` cannot be explained or allowed, only mended"))
    }

    /// Whether this kind is a difference between the port and upstream, unlike a lint or a stale row.
    pub fn is_difference(self) -> bool {
        use Kind::{FileAdded, FileChanged, FileDropped, FileMode, FileMoved};
        self.has_place()
            || matches!(self, FileDropped | FileAdded | FileMoved | FileChanged | FileMode)
    }

    /// Whether a row for a whole file covers findings of this kind. Such a row records only digests of the content, so
    /// it does not cover lints or a changed file mode.
    pub fn is_content(self) -> bool {
        self.is_difference() && self != Self::FileMode
    }

    /// Whether this kind is about the words of a sentence: dropped, reworded, altered or added.
    pub fn is_wording(self) -> bool {
        matches!(self, Self::Dropped | Self::Reworded | Self::Altered | Self::Added)
    }

    /// Whether a row of this kind records a place, which says where in the file the sentence is.
    pub(crate) fn has_place(self) -> bool {
        self.is_wording() || self == Self::Moved
    }

    /// Returns the kind to use when matching a row to a finding. `altered` becomes `reworded`, so a row of either kind
    /// matches a finding of either kind.
    pub fn row_kind(self) -> Self {
        if self == Self::Altered { Self::Reworded } else { self }
    }
}

impl std::str::FromStr for Kind {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::named(name).ok_or_else(|| Self::unknown(name))
    }
}
