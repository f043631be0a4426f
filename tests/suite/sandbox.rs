//! A temporary folder to run the binary in.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_pstack-parity");
pub const CONFIG: &str = "parity/config.toml";
pub const DECISIONS: &str = "parity/decisions.tsv";
pub const HEADER: &str = "file\tkind\tupstream\tport\treason\tref\twhere\n";

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let sandbox = Self(TempDir::new().unwrap());
        files.iter().for_each(|(path, text)| sandbox.write(path, text));
        sandbox
    }

    /// A workspace that maps `kit` to `port`, with these texts in `a.md`.
    pub fn pair(upstream: &str, port: &str) -> Self {
        let config = "[[map]]\nupstream = 'kit'\nport = 'port'\n";
        Self::with(&[("kit/a.md", upstream), ("port/a.md", port), (CONFIG, config)])
    }

    /// A copy of the example workspace.
    pub fn example() -> Self {
        let sandbox = Self::with(&[]);
        for path in ["parity", "upstream", "evidence", "README.md"] {
            sandbox.copy(repository().join(path), path);
        }
        sandbox
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn copy(&self, from: impl AsRef<Path>, to: &str) {
        let from = self.0.path().join(from);
        if from.is_dir() {
            for entry in fs::read_dir(from).unwrap().flatten() {
                self.copy(entry.path(), &format!("{to}/{}", entry.file_name().display()));
            }
        } else {
            self.write(to, "");
            fs::copy(from, self.path(to)).unwrap();
        }
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    pub fn append(&self, path: &str, text: &str) {
        self.write(path, self.read(path) + text);
    }

    #[track_caller]
    pub fn replace(&self, path: &str, from: &str, to: &str) {
        let text = self.read(path);
        assert!(text.contains(from), "{path} lacks {from:?}:\n{text}");
        self.write(path, text.replace(from, to));
    }

    pub fn remove(&self, path: &str) {
        fs::remove_file(self.path(path)).or_else(|_| fs::remove_dir_all(self.path(path))).unwrap();
    }

    pub fn has(&self, path: &str) -> bool {
        self.path(path).symlink_metadata().is_ok()
    }

    /// Every file below `folder` with its bytes, sorted.
    pub fn files(&self, folder: &str) -> Vec<(String, Vec<u8>)> {
        let mut files = Vec::new();
        for entry in fs::read_dir(self.path(folder)).unwrap().flatten() {
            let path = format!("{folder}/{}", entry.file_name().display());
            if entry.file_type().unwrap().is_dir() {
                files.extend(self.files(&path));
            } else {
                files.push((path, fs::read(entry.path()).unwrap_or_default()));
            }
        }
        files.sort();
        files
    }

    /// `program`, with the binary on its path and with no settings of the user's.
    pub fn command(&self, program: &str) -> Command {
        let paths = std::env::split_paths(&std::env::var_os("PATH").unwrap()).collect::<Vec<_>>();
        let paths = Path::new(BINARY).parent().map(Path::to_owned).into_iter().chain(paths);
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).stdin(Stdio::null());
        command.env("PATH", std::env::join_paths(paths).unwrap()).env_remove("CLICOLOR_FORCE");
        command.env("GIT_CONFIG_GLOBAL", self.path("no-config")).env("GIT_CONFIG_NOSYSTEM", "1");
        command.env("XDG_CONFIG_HOME", self.path("home"));
        command
    }

    /// Runs the binary with arguments that are quoted as in a shell.
    pub fn run(&self, arguments: &str) -> Run {
        self.command(BINARY).args(shlex::split(arguments).unwrap()).output().unwrap().into()
    }

    #[cfg(unix)]
    pub fn shell(&self, script: &str) -> Run {
        self.command("bash").args(["-c", script]).output().unwrap().into()
    }

    #[track_caller]
    pub fn git(&self, folder: &str, arguments: &str) -> String {
        let mut git = self.command("git");
        git.args(["-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.com"]);
        let run = Run::from(git.args(shlex::split(arguments).unwrap()).output().unwrap());
        run.passes().out.trim().to_owned()
    }

    /// Commits all of `folder`, which becomes a repository if it is none, and gives the commit.
    pub fn commit(&self, folder: &str, message: &str) -> String {
        self.git(folder, "init --quiet --initial-branch main");
        self.git(folder, "add --all");
        self.git(folder, &format!("commit --quiet --message '{message}'"));
        self.git(folder, "rev-parse HEAD")
    }

    #[track_caller]
    pub fn score(&self) -> Value {
        self.run("score --format json").json()
    }

    /// The kinds of the findings that fail the run, sorted.
    #[track_caller]
    pub fn open(&self) -> Vec<String> {
        let mut kinds = strings(&self.findings("unexplained"), "kind");
        kinds.sort();
        kinds
    }

    #[track_caller]
    pub fn findings(&self, status: &str) -> Vec<Value> {
        let score = self.score();
        list(&score["findings"]).iter().filter(|found| found["status"] == status).cloned().collect()
    }
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

pub fn strings(values: &[Value], key: &str) -> Vec<String> {
    values.iter().map(|value| value[key].as_str().unwrap_or_default().to_owned()).collect()
}

#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub out: String,
    pub error: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let [out, error] = [output.stdout, output.stderr].map(|s| String::from_utf8(s).unwrap());
        Self { code: output.status.code(), out, error }
    }
}

impl Run {
    #[track_caller]
    fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\n{:.3000}{:.3000}", self.out, self.error);
        self
    }

    #[track_caller]
    pub fn passes(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn fails(self) -> Self {
        self.exits(1)
    }

    /// Exit 2, with each of `words` in the message.
    #[track_caller]
    pub fn refuses(self, words: &[&str]) -> Self {
        let run = self.exits(2);
        assert!(words.iter().all(|word| run.error.contains(word)), "{words:?} in {}", run.error);
        run
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.out.contains(text), "{text:?} in\n{}", self.out);
        self
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("{self:?}"))
    }
}
