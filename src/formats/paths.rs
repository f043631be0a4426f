//! Where a workspace keeps its own files.

/// The path of the config file, relative to the workspace's root.
pub const CONFIG: &str = "parity/config.toml";
/// The path of the decisions file, unless the config names another.
pub const DECISIONS: &str = "parity/decisions.tsv";
/// The folder of the config, the decisions and the lock.
pub const PARITY: &str = "parity";
/// The folder that holds a copy of each pinned upstream.
pub const UPSTREAM: &str = "upstream";
/// The folder of the published report.
pub const EVIDENCE: &str = "evidence";

/// The path of the lock file, which records the pinned upstreams. It is relative to the workspace's root.
pub const LOCK: &str = "parity/upstream.lock";
/// The table of scores, with a row for each release of upstream.
pub const HISTORY: &str = "evidence/history.tsv";

/// The file of stored conflicts. It exists only while there are any.
pub const CONFLICTS: &str = "parity/conflicts.toml";

/// The file that tells git how to merge the decisions file.
pub const ATTRIBUTES: &str = "parity/.gitattributes";

/// The file that keeps the port's ignore rules from applying to the pinned files.
pub const UPSTREAM_IGNORES: &str = "upstream/.gitignore";

/// The file that keeps the port's git attributes from applying to the pinned files.
pub const UPSTREAM_ATTRIBUTES: &str = "upstream/.gitattributes";
