//! The commands to time, and a realistic workspace for each to run in.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::measure::{BINARY, Runner, command, once};

/// A shell script that creates four workspaces. `$0` is the binary.
///
/// - `pinned` has the lints on, and no decision rows.
/// - `renamed` has the rules that `suggest` finds.
/// - `answered` has a committed row for every finding.
/// - `copy` has a port that is an exact copy of upstream.
const SET_UP: &str = r#"set -e
start() { mkdir "$1" && (cd "$1" && cp -R "$2" port && "$0" pin "$UPSTREAM" --name it && "$0" init upstream/it port); }
start pinned "$PORT"
start copy "$UPSTREAM"
cp -Rl pinned renamed && (cd renamed && "$0" suggest --write --reason ours && "$0" accept --all --reason backlog)
cp -Rl pinned answered && cd answered && "$0" accept --all --reason backlog
git init -q && git add -A && git -c user.name=bench -c user.email= -c gc.auto=0 commit -qm start
"#;

/// Each command's name in the table, its workspace, and its arguments.
#[rustfmt::skip]
const COMMANDS: [(&str, Workspace, &[&str]); 12] = [
    ("`score`", Workspace::In("."), &["score", "UPSTREAM", "PORT"]),
    ("`score` in a workspace", Workspace::In("answered"), &["score"]),
    ("`diff`", Workspace::In("answered"), &["diff"]),
    ("`accept --all`", Workspace::CopyOf("pinned"), &["accept", "--all", "--reason", "backlog"]),
    ("`fix --check`", Workspace::In("renamed"), &["fix", "--check"]),
    ("`fix`", Workspace::CopyOf("renamed"), &["fix"]),
    ("`init`", Workspace::CopyOf("empty"), &["init", "UPSTREAM", "PORT"]),
    ("`suggest`", Workspace::In("pinned"), &["suggest"]),
    ("`report`", Workspace::CopyOf("answered"), &["report"]),
    ("`score --since`", Workspace::In("answered"), &["score", "--since", "HEAD"]),
    ("`sync`", Workspace::In("copy"), &["sync", "--to", "PORT", "--force"]),
    ("`sync --apply`", Workspace::CopyOf("copy"), &["sync", "--to", "PORT", "--force", "--apply"]),
];

/// The folder that a command runs in.
enum Workspace {
    /// The named folder itself, for a command that only reads.
    In(&'static str),
    /// A fresh copy of the named folder for each run, for a command that writes.
    CopyOf(&'static str),
}

/// Creates the workspaces in `root`, and returns a runner for each command, with `score` first.
///
/// The `sync` commands use `port` as upstream's next release.
pub fn all(root: &Path, upstream: &str, port: &str) -> Vec<Runner> {
    let [upstream, port] =
        [upstream, port].map(|it| fs::canonicalize(it).expect("a folder").display().to_string());
    let inside = |folder: &str, mut command: Command| {
        command.current_dir(root.join(folder)).envs([("UPSTREAM", &upstream), ("PORT", &port)]);
        command
    };
    fs::create_dir_all(root.join("empty")).expect("a writable folder");
    once(&mut inside(".", command("sh", &["-c", SET_UP, BINARY])));
    let runner = |(name, workspace, arguments): (&'static str, Workspace, &[&str])| {
        let fill_in_path = |&argument| match argument {
            "UPSTREAM" => &*upstream,
            "PORT" => &port,
            other => other,
        };
        let run = command(BINARY, &Vec::from_iter(arguments.iter().map(fill_in_path)));
        match workspace {
            Workspace::In(folder) => Runner::new(name, inside(folder, run)),
            // Hard links are enough for a copy, since no command changes a file in place.
            Workspace::CopyOf(folder) => Runner::new(name, inside("work", run)).after(inside(
                ".",
                command("sh", &["-c", "rm -rf work && cp -Rl $0 work && sync", folder]),
            )),
        }
    };
    COMMANDS.into_iter().map(runner).collect()
}
