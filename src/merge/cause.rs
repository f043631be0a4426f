//! Why a change of upstream is a conflict.

use crate::audit::compare::brief;
use crate::model::vocabulary;

vocabulary! {
    /// The reason why a change cannot be applied automatically.
    Cause {
        /// Upstream and the port both changed the same text.
        BothChanged = "both-changed",
        /// Upstream and the port both moved the same text.
        BothMoved = "both-moved",
        /// Upstream and the port both added nearly the same text, a field with the same name, or the same file.
        BothAdded = "both-added",
        /// Upstream and the port both changed the same spot in a code block.
        CodeOrder = "code-order",
        /// Upstream replaced a word for which the port has a rename.
        RenamedWord = "renamed-word",
        /// Upstream now uses a new term in place of one that the port renames. The user must say what the port calls
        /// the new term.
        Successor = "successor",
        /// The port has rewritten the changed text, or the text around an added sentence.
        Rewritten = "rewritten",
        /// The port lacks the text that upstream changed, and no row gives a reason for dropping it.
        NoReason = "no-reason",
        /// Upstream moved text that the port left out on purpose into a file or folder that the port carries.
        Declined = "declined",
        /// The merged file would be invalid, or its text would parse as different words or as another kind of block.
        NotWhole = "not-whole",
        /// A sentence would end up under another parent, or inside another tag.
        OtherParent = "other-parent",
        /// A sentence would stay in place, but the heading, list item, lead-in or opening tag above it would change
        /// meaning.
        ChangedParent = "changed-parent",
        /// A sentence would leave its paragraph, or its quote or list depth would change.
        OtherParagraph = "other-paragraph",
        /// Text of the port would be lost, or a sentence would be there twice.
        NotOnce = "not-once",
        /// A name, such as a link label or a step number, would be defined twice.
        NameTwice = "name-twice",
        /// Something that the text refers to, such as an anchor or a linked file, would be gone or would mean something
        /// else.
        NameGone = "name-gone",
        /// The port would differ from upstream in a way that it did not before.
        NewDifference = "new-difference",
        /// The port has text of its own in a file that upstream removes, converts to MDX, or gives another subject.
        OwnFile = "own-file",
        /// Upstream added a file, and the port leaves out similar files beside it.
        Neighbours = "neighbours",
        /// Another file or folder is already at the path that a new or moved file would have in the port.
        PathTaken = "path-taken",
        /// No `[[map]]` in the config gives a new file a path in the port.
        NoMap = "no-map",
        /// Upstream stores the file in Git LFS, so its repository holds only a pointer to the content.
        Lfs = "lfs",
    }
}

impl Cause {
    /// Returns the explanation to show for a conflict with this cause. It usually ends with the first words of
    /// `subject`, the text that caused the conflict. Returns `None` if the conflicting texts need no explanation.
    pub fn note_on(self, subject: Option<&str>) -> Option<String> {
        let subject =
            subject.filter(|_| self != Self::NotWhole).map(|it| format!(": {}", brief(it)));
        Some(self.note()?.to_owned() + &subject.unwrap_or_default())
    }

    /// Returns the warning that `resolve` prints if an answer causes this problem. The answer is applied anyway. The
    /// warning is a phrase about the affected sentence or name, such as "is now defined twice".
    ///
    /// There is no warning for losing the port's text: the user asked for that by choosing upstream's text.
    pub fn effect(self) -> Option<&'static str> {
        match self {
            Self::OtherParent => Some("is now under another heading, item or tag"),
            Self::ChangedParent => Some("now stands under other words"),
            Self::OtherParagraph => Some("has left its paragraph, or is set otherwise"),
            Self::NameTwice => Some("is now defined twice"),
            Self::NameGone => Some("is gone, or now means something else"),
            _ => None,
        }
    }

    fn note(self) -> Option<&'static str> {
        Some(match self {
            Self::BothChanged => return None,
            Self::BothMoved => "the port has moved this text too",
            Self::BothAdded => "the port has added something much like it",
            Self::CodeOrder => "the port has code of its own here",
            Self::RenamedWord => "upstream changed a word that the port had renamed",
            Self::Successor => {
                "upstream has a new term; the answer holds in every place, as a rename"
            }
            Self::Rewritten => "the port has its own words here",
            Self::NoReason => "the port left this out, and gave no reason",
            Self::Declined => "the port has declined this elsewhere",
            Self::NotWhole => "it cannot be written into the port's text without changing more",
            Self::OtherParent => "text would come under another heading, item or tag",
            Self::ChangedParent => "what text stands under would say something else",
            Self::OtherParagraph => "text would be parted from its paragraph, or be set otherwise",
            Self::NotOnce => "text would be lost, or be there twice",
            Self::NameTwice => "a name would be defined twice",
            Self::NameGone => "a name would be gone, or mean something else",
            Self::NewDifference => "the port would differ from upstream in a new way",
            Self::OwnFile => "the port has text of its own in this file",
            Self::Neighbours => "the port does not carry the files beside it",
            Self::PathTaken => "something else is at its path in the port",
            Self::NoMap => "no map reaches it",
            // Copying only the LFS pointer would leave the port's repository without the file, so a push would fail.
            Self::Lfs => "upstream keeps this file in Git LFS; copy it into the port by hand",
        })
    }
}
