//! Every command, each in the workspace that it would meet.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::measure::{BINARY, Runner, command, once};

/// `pinned` has the lints on, and no rows. `renamed` has the rules that `suggest` finds, and
/// `answered` a committed row for every finding. The port of `copy` is an exact copy of upstream.
const SET_UP: &str = r#"set -e
start() { mkdir "$1" && (cd "$1" && cp -R "$2" port && "$0" pin "$UPSTREAM" --name it && "$0" init upstream/it port); }
start pinned "$PORT"
start copy "$UPSTREAM"
cp -Rl pinned renamed && (cd renamed && "$0" suggest --write --reason ours && "$0" accept --all --reason backlog)
cp -Rl pinned answered && cd answered && "$0" accept --all --reason backlog
git init -q && git add -A && git -c user.name=bench -c user.email= -c gc.auto=0 commit -qm start
"#;

/// Name, the workspace to start from, and arguments. A command that writes gets a new copy of it.
#[rustfmt::skip]
const COMMANDS: [(&str, Start, &[&str]); 12] = [
    ("`score`", Start::In("."), &["score", "UPSTREAM", "PORT"]),
    ("`score` in a workspace", Start::In("answered"), &["score"]),
    ("`diff`", Start::In("answered"), &["diff"]),
    ("`accept --all`", Start::CopyOf("pinned"), &["accept", "--all", "--reason", "backlog"]),
    ("`fix --check`", Start::In("renamed"), &["fix", "--check"]),
    ("`fix`", Start::CopyOf("renamed"), &["fix"]),
    ("`init`", Start::CopyOf("empty"), &["init", "UPSTREAM", "PORT"]),
    ("`suggest`", Start::In("pinned"), &["suggest"]),
    ("`report`", Start::CopyOf("answered"), &["report"]),
    ("`score --since`", Start::In("answered"), &["score", "--since", "HEAD"]),
    ("`sync`", Start::In("copy"), &["sync", "--to", "PORT", "--force"]),
    ("`sync --apply`", Start::CopyOf("copy"), &["sync", "--to", "PORT", "--force", "--apply"]),
];

enum Start {
    In(&'static str),
    CopyOf(&'static str),
}

/// Sets the workspaces up in `root`. `score` is the first. For `sync`, the port is the next release.
pub fn all(root: &Path, upstream: &str, port: &str) -> Vec<Runner> {
    let [upstream, port] =
        [upstream, port].map(|it| fs::canonicalize(it).expect("a folder").display().to_string());
    let inside = |folder: &str, mut command: Command| {
        command.current_dir(root.join(folder)).envs([("UPSTREAM", &upstream), ("PORT", &port)]);
        command
    };
    fs::create_dir_all(root.join("empty")).expect("a writable folder");
    once(&mut inside(".", command("sh", &["-c", SET_UP, BINARY])));
    let runner = |(name, start, arguments): (&'static str, Start, &[&str])| {
        let spelled = |&argument| match argument {
            "UPSTREAM" => &*upstream,
            "PORT" => &port,
            other => other,
        };
        let run = command(BINARY, &Vec::from_iter(arguments.iter().map(spelled)));
        match start {
            Start::In(folder) => Runner::new(name, inside(folder, run)),
            // Links do for a copy, since no command writes into a file that is there.
            Start::CopyOf(folder) => Runner::new(name, inside("work", run)).after(inside(
                ".",
                command("sh", &["-c", "rm -rf work && cp -Rl $0 work && sync", folder]),
            )),
        }
    };
    COMMANDS.into_iter().map(runner).collect()
}
