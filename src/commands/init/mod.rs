//! `init`: creates the config and the decisions file for a port. If they exist, it can add a host's ready-made rules
//! (`--preset`) or reasons from another file (`--import`).

use crate::audit::{Audit, Detail, Snapshot};
use crate::formats::config::{Config, Map};
use crate::formats::decisions::Decisions;
use crate::formats::decisions::import::Imported;
use crate::formats::git_rules;
use crate::formats::paths::{ATTRIBUTES, CONFIG, DECISIONS};
use crate::merge::Fix;
use crate::model::{Error, Plan, Result, path};
use crate::store::{Leniency, Workspace};

mod config;
mod copy;
mod import;
pub mod preset;

pub use import::Import;
pub use preset::{Preset, hosts};

/// What `init` is asked to do.
pub struct InitRequest {
    /// The paths of upstream and the port, as the user typed them. They are not needed if a config already exists.
    pub trees: Option<[String; 2]>,
    pub preset: Option<Preset>,
    /// With `--import`: the rows of the file to import, and its path from the folder that holds `parity/`.
    pub imported: Option<(Vec<Imported>, String)>,
    /// Whether the port is to start as a copy of upstream.
    pub copies: bool,
    /// With `--decisions`: the path for the decisions file, as the user typed it.
    pub decisions: Option<String>,
}

/// The result of `init`. It describes the port and its findings as they will be once the plan is applied.
pub struct Initialized {
    pub audit: Audit,
    /// With `--copy`: the paths of the copied files, and the renames made in them.
    pub copied: Option<(Vec<String>, Vec<Fix>)>,
    pub import: Option<Import>,
    /// Housekeeping files that only the port has and that have no reason yet, such as `CHANGELOG.md`.
    pub own_files: Vec<String>,
    /// The paths of the config and the decisions file, if the plan writes them.
    pub written: Vec<String>,
}

pub fn run(workspace: &Workspace, request: InitRequest) -> Result<(Initialized, Plan)> {
    let old_config = workspace.text(CONFIG)?;
    let config = final_config(workspace, &request, old_config.as_deref())?;
    let mut snapshot = load(workspace, &config, &request)?;
    let (copied, mut plan) = if request.copies {
        let (fixes, plan) = copy::port(workspace, &mut snapshot)?;
        (Some((plan.paths().map(str::to_owned).collect(), fixes)), plan)
    } else {
        (None, Plan::default())
    };
    let copies = plan.edits.len();
    let path = snapshot.config.decisions.clone();
    let old_rows = workspace.text(&path)?;
    if request.imported.is_some() {
        snapshot = workspace.with_untracked(snapshot, Leniency::NewRepository)?;
    }
    let import = request
        .imported
        .map(|(rows, file)| import::bind(&snapshot, rows, path::split(&file).0))
        .transpose()?;
    let rows = import.as_ref().and_then(|import| import.decisions.clone());
    if let Some(text) = &rows {
        snapshot = snapshot.with_decisions(text)?;
    }
    let audit = Audit::with(&snapshot, Detail::Findings)?;

    plan.update(CONFIG, old_config.as_deref(), config);
    if let Some(text) = rows.or_else(|| old_rows.is_none().then(Decisions::blank)) {
        plan.update(&path, old_rows.as_deref(), text);
    }
    let own_files = config::own_files(&audit, &snapshot);
    let written = plan.paths().skip(copies).map(str::to_owned).collect();
    let attributes = workspace.text(ATTRIBUTES)?;
    plan.replace(
        ATTRIBUTES,
        attributes.as_deref(),
        git_rules::with_union(attributes.clone(), &path),
    );
    Ok((Initialized { audit, copied, import, own_files, written }, plan))
}

impl Initialized {
    /// Lists the copied files that git ignores. This can happen when `init --copy` copies upstream's `.gitignore` too.
    /// Call this after applying the plan.
    ///
    /// `score` will count such files as dropped, so `self.audit` is recomputed to agree.
    pub fn ignored_copies(&mut self, workspace: &Workspace) -> Result<Vec<String>> {
        let copies = self.copied.iter().flat_map(|(paths, _)| paths);
        let ignored = workspace.ignored_among(copies.map(String::as_str))?;
        if !ignored.is_empty() {
            self.audit = Audit::with(&workspace.load()?, Detail::Findings)?;
        }
        Ok(ignored)
    }
}

fn load(workspace: &Workspace, config: &str, request: &InitRequest) -> Result<Snapshot> {
    if request.copies { workspace.load_unported(config) } else { workspace.load_with(config) }
}

/// Returns the text of the config after `init`. An existing config, `old`, is only ever added to.
fn final_config(workspace: &Workspace, request: &InitRequest, old: Option<&str>) -> Result<String> {
    let preset = request.preset.as_ref();
    let from_root = |typed: &String| workspace.path_from(workspace.root(), typed);
    let map = request
        .trees
        .as_ref()
        .map(|[upstream, port]| Map::new(&from_root(upstream), &from_root(port)));
    let decisions = request.decisions.as_ref().map(from_root);
    let Some(old) = old else {
        let map = map.expect("a workspace without a config is started with two paths");
        let decisions = decisions.as_deref().unwrap_or(DECISIONS);
        if let Some(missing) = [&map.upstream, &map.port]
            .into_iter()
            .take(if request.copies { 1 } else { 2 })
            .find(|path| !workspace.has(path))
        {
            return Err(Error::in_file(
                missing,
                if *missing == map.port {
                    "is not there; to start a new port, add --copy"
                } else {
                    "there is no such file or folder"
                },
            ));
        }
        if workspace.text(decisions)?.is_some_and(|text| Decisions::parse(decisions, text).is_err())
        {
            let advice = "is not a decisions file, and is left as it is; name another with --decisions, such as `--decisions parity/reasons.tsv`";
            return Err(Error::in_file(decisions, advice));
        }
        return config::full_config(
            &load(workspace, &config::first_config(&map, decisions), request)?,
            preset,
        );
    };
    let known = Config::parse(old)?;
    if map.is_some_and(|map| !known.map.0.contains(&map))
        || decisions.is_some_and(|path| path != known.decisions)
    {
        return Err(Error::in_file(
            CONFIG,
            "is there already, with other settings; edit it, or remove it first",
        ));
    }
    preset.map_or_else(
        || Ok(old.to_owned()),
        |preset| preset.added_to(old, &load(workspace, old, request)?),
    )
}
