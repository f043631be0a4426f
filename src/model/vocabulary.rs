//! The enums whose names users see: kinds, statuses, flags, verdicts and dispositions.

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

            /// Its name in files, flags and reports.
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
        /// The vendored upstream differs from its lock.
        UpstreamModified = "upstream-modified",
        /// An upstream file has no partner.
        FileDropped = "file-dropped",
        /// A port file has no partner.
        FileAdded = "file-added",
        /// Two files were paired by their content, and not by a path map of the config.
        FileMoved = "file-moved",
        /// A file that is not Markdown differs.
        FileChanged = "file-changed",
        /// An executable bit differs.
        FileMode = "file-mode",
        /// A run of sentences is out of order, under another parent or in another file.
        Moved = "moved",
        /// A sentence has no partner in the port.
        Dropped = "dropped",
        /// A sentence differs, and is carried.
        Reworded = "reworded",
        /// A sentence differs, and is not carried.
        Altered = "altered",
        /// A sentence has no partner upstream.
        Added = "added",
        /// The port contains text that a `[[forbid]]` rule bans.
        Forbidden = "forbidden",
        /// The port lacks text that a `[[require]]` rule demands.
        Required = "required",
        /// A link, an anchor or a path does not resolve.
        BrokenLink = "broken-link",
        /// Front matter breaks a rule for skills, or has an unsupported field.
        FrontMatter = "front-matter",
        /// A conflict marker is left over from a merge.
        ConflictMarker = "conflict-marker",
        /// A rename whose reason is `backlog`: nobody has said yet why the port makes it.
        Rename = "rename",
        /// A row matches nothing, or a rename's `from` is nowhere upstream.
        Stale = "stale",
    }
}

vocabulary! {
    /// Whether a finding has been given a reason.
    Status {
        /// The finding has no reason, and fails the run.
        Unexplained = "unexplained",
        /// The finding is recorded, but not yet reviewed.
        Backlog = "backlog",
        /// A waiver or `allow` lets the finding pass.
        Waived = "waived",
        /// A row of the decisions file gives the reason.
        Explained = "explained",
    }
}

vocabulary! {
    /// What changed between two paired sentences, or a note on a sentence with no partner.
    Flag {
        /// A word such as "not" or "never".
        Negation = "negation",
        /// A word such as "must" or "only".
        Obligation = "obligation",
        /// A number, in digits or words.
        Number = "number",
        /// A code line or a code span.
        Code = "code",
        /// Where a link points.
        Link = "link",
        /// The port has the block of this sentence in other words, or in another language.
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
        /// Changed, and still carried.
        Reworded = "reworded",
        /// Changed too much, or in a word that changes the meaning, such as "not".
        Altered = "altered",
        /// The sentence has no partner in the port.
        Dropped = "dropped",
    }
}

vocabulary! {
    /// What became of a file.
    Disposition {
        /// The port has the same file, apart from formatting.
        Copied = "copied",
        /// Changed, with at least half of its sentences carried.
        Adapted = "adapted",
        /// Fewer than half of its sentences are carried.
        Replaced = "replaced",
        /// Not in the port.
        Omitted = "omitted",
        /// Only in the port.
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

    /// The kind with this name, in any letter case.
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

    /// Whether a row, a waiver or `allow` can let a finding of this kind pass.
    pub fn is_explicable(self) -> bool {
        !matches!(self, Self::Stale | Self::UpstreamModified | Self::Rename)
    }

    /// Whether `accept` can record a reason for this kind: in a row or, for a rename, in the config.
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

    /// Whether this kind is a difference from upstream, and not a lint or a fault of the workspace.
    pub fn is_difference(self) -> bool {
        use Kind::{FileAdded, FileChanged, FileDropped, FileMode, FileMoved};
        self.has_place()
            || matches!(self, FileDropped | FileAdded | FileMoved | FileChanged | FileMode)
    }

    /// Whether a whole-file row can explain this kind. Such a row records only content digests, so it
    /// covers neither a changed file mode nor a lint.
    pub fn is_content(self) -> bool {
        self.is_difference() && self != Self::FileMode
    }

    /// Whether this kind is about the words of a sentence.
    pub fn is_wording(self) -> bool {
        matches!(self, Self::Dropped | Self::Reworded | Self::Altered | Self::Added)
    }

    /// Whether a row of this kind records a place, which says where in the file the sentence is.
    pub(crate) fn has_place(self) -> bool {
        self.is_wording() || self == Self::Moved
    }

    /// The kind used to match rows with findings. `altered` counts as `reworded`, so one row fits both.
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
