//! The source keeps its order: no module uses one below it, and no files use each other in a circle.

use std::collections::{BTreeMap, BTreeSet};

use syn::visit::Visit;
use syn::{Item, UseTree, Visibility};

use crate::sandbox::repository;

/// Each may use only those before it.
const ORDER: [&str; 11] = [
    "model", "text", "formats", "align", "audit", "suggest", "merge", "report", "store",
    "commands", "cli",
];

/// The names that lead from the crate's root to a module or an item.
type Path = Vec<String>;

/// What one file of `src/` refers to.
#[derive(Default)]
struct Source {
    /// The paths that its code names, as written.
    paths: Vec<Path>,
    /// What it imports, and what it exports from elsewhere, by last name.
    imports: BTreeMap<String, Path>,
}

fn flatten(tree: &UseTree, mut path: Path) -> Vec<Path> {
    match tree {
        UseTree::Path(step) => {
            path.push(step.ident.to_string());
            flatten(&step.tree, path)
        }
        UseTree::Group(all) => all.items.iter().flat_map(|it| flatten(it, path.clone())).collect(),
        UseTree::Name(syn::UseName { ident }) | UseTree::Rename(syn::UseRename { ident, .. }) => {
            path.extend((ident != "self").then(|| ident.to_string()));
            vec![path]
        }
        UseTree::Glob(_) => vec![path],
    }
}

impl Visit<'_> for Source {
    fn visit_item(&mut self, item: &Item) {
        match item {
            Item::Use(import) => {
                for path in flatten(&import.tree, Path::new()) {
                    self.imports.insert(path.last().unwrap().clone(), path.clone());
                    self.paths.extend(matches!(import.vis, Visibility::Inherited).then_some(path));
                }
            }
            // The only modules inside a file are its tests.
            Item::Mod(_) => {}
            _ => syn::visit::visit_item(self, item),
        }
    }

    fn visit_visibility(&mut self, _: &Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.paths.push(path.segments.iter().map(|step| step.ident.to_string()).collect());
        }
        syn::visit::visit_path(self, path);
    }
}

fn read(module: Path, file: &std::path::Path, all: &mut BTreeMap<Path, Source>) {
    let syntax = syn::parse_file(&std::fs::read_to_string(file).unwrap()).unwrap();
    for item in &syntax.items {
        if let Item::Mod(child @ syn::ItemMod { content: None, .. }) = item {
            let name = child.ident.to_string();
            let files = [format!("{name}.rs"), format!("{name}/mod.rs")];
            let found = files.iter().map(|it| file.with_file_name(it)).find(|it| it.exists());
            read([&module[..], &[name]].concat(), &found.unwrap(), all);
        }
    }
    all.entry(module).or_default().visit_file(&syntax);
}

/// The module that defines what `path` names, as seen from `module`.
fn definer(all: &BTreeMap<Path, Source>, module: &[String], path: &[String]) -> Path {
    let Some((first, rest)) = path.split_first() else { return module.to_vec() };
    let child = [module, std::slice::from_ref(first)].concat();
    match (first.as_str(), all[module].imports.get(first)) {
        ("crate", _) => definer(all, &[], rest),
        ("self", _) => definer(all, module, rest),
        ("super", _) => definer(all, &module[..module.len() - 1], rest),
        _ if all.contains_key(&child) => definer(all, &child, rest),
        (_, Some(import)) if import[0] != *first => definer(all, module, &[import, rest].concat()),
        _ => module.to_vec(),
    }
}

/// For each file, the other files that it uses.
fn uses() -> BTreeMap<Path, BTreeSet<Path>> {
    let mut all = BTreeMap::new();
    read(Path::new(), &repository().join("src/lib.rs"), &mut all);
    all.remove(&vec!["testing".to_owned()]);
    let used = |(module, source): (&Path, &Source)| {
        let others = source.paths.iter().map(|path| definer(&all, module, path));
        (module.clone(), others.filter(|other| other != module && !other.is_empty()).collect())
    };
    all.iter().filter(|(module, _)| !module.is_empty()).map(used).collect()
}

#[test]
fn no_module_uses_one_that_comes_after_it() {
    let rank = |module: &Path| ORDER.iter().position(|name| *name == module[0]).unwrap();
    let uses = uses();
    assert!(uses.values().flatten().count() > 3 * uses.len(), "the imports were not followed");
    for (module, others) in &uses {
        for other in others {
            assert!(rank(other) <= rank(module), "{module:?} uses {other:?}");
        }
    }
}

#[test]
fn no_files_use_each_other_in_a_circle() {
    let mut uses = uses();
    // Whatever uses nothing that is left, or is used by nothing that is left, is in no circle.
    while let Some(free) = uses.keys().find(|&module| {
        uses[module].iter().all(|other| !uses.contains_key(other))
            || uses.values().all(|others| !others.contains(module))
    }) {
        uses.remove(&free.clone());
    }
    assert!(uses.is_empty(), "{:?}", uses.keys());
}

#[test]
fn only_store_and_cli_touch_the_outside() {
    let mut all = BTreeMap::new();
    read(Path::new(), &repository().join("src/lib.rs"), &mut all);
    for (module, source) in all {
        let is_edge = module.first().is_some_and(|top| top == "store" || top == "cli");
        let is_outside =
            |path: &&Path| path[0] == "std" && ["fs", "process", "env"].contains(&&*path[1]);
        let outside = source.paths.iter().find(is_outside);
        assert!(is_edge || outside.is_none(), "{module:?} uses {outside:?}");
    }
}
