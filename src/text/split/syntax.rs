//! The syntax that site generators add to Markdown. Knowledge of particular generators is kept here,
//! out of the rest of the parser.

/// The flavour of Markdown that a file is read as, chosen by its extension.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Dialect {
    Markdown,
    /// Markdown with JSX, imports and expressions, and with no indented code.
    Mdx,
    /// Quarto and R Markdown files. They use Pandoc's Markdown, and run a code span such as `r 1 + 1` as code.
    Quarto,
}

impl Dialect {
    pub fn of(path: &str) -> Self {
        match path.rsplit('.').next().unwrap_or_default() {
            end if end.eq_ignore_ascii_case("mdx") => Self::Mdx,
            end if end.eq_ignore_ascii_case("qmd") || end.eq_ignore_ascii_case("rmd") => {
                Self::Quarto
            }
            _ => Self::Markdown,
        }
    }

    /// Whether a code span with this text is run when the page is built.
    pub fn runs(self, code: &str) -> bool {
        let language = code.split(' ').next().filter(|word| word.len() < code.len());
        self == Self::Quarto
            && language.is_some_and(|it| it == "r" || it.starts_with('{') && it.ends_with('}'))
    }

    /// Returns the length of a Quarto citation or cross-reference, such as `@fig-pot`, at the start of
    /// `text`. For an inline footnote such as `^[note]`, only the `^` counts.
    pub fn citation(self, text: &str) -> Option<usize> {
        if self != Self::Quarto {
            return None;
        }
        let Some(key) = text.strip_prefix('@') else { return text.starts_with("^[").then_some(1) };
        let key = key.split(|c: char| !c.is_alphanumeric() && !"-_:.".contains(c)).next()?;
        let key = key.trim_end_matches(['-', '_', ':', '.']);
        key.starts_with(char::is_alphanumeric).then_some(1 + key.len())
    }

    /// Whether `line` starts a block of MDX imports and exports.
    pub fn starts_script(self, line: &str) -> bool {
        self == Self::Mdx && (line.starts_with("import ") || line.starts_with("export "))
    }
}

/// One kind of template tag, known by its delimiters, such as `{%` and `%}`.
pub struct Template {
    pub open: &'static str,
    pub close: &'static str,
    /// True for tags that may be a block of their own, such as `{% if a %}`. False for tags that are
    /// normally a value in a sentence, such as `{{ name }}`.
    is_statement: bool,
}

/// The delimiters of the known kinds of template tag. The first match wins, so `{{<` must come before `{{`.
#[rustfmt::skip]
const TEMPLATES: [Template; 7] = [
    Template { open: "{{<", close: ">}}", is_statement: true },  // Hugo, Quarto
    Template { open: "{{%", close: "%}}", is_statement: true },  // Hugo
    Template { open: "{{#", close: "}}", is_statement: true },   // mdBook, Handlebars
    Template { open: "{{/", close: "}}", is_statement: true },   // Handlebars
    Template { open: "{{", close: "}}", is_statement: false },   // Liquid, Jinja, Go
    Template { open: "{%", close: "%}", is_statement: true },    // Liquid, Jinja, Markdoc
    Template { open: "{#", close: "#}", is_statement: false },   // a comment in Jinja
];

/// The keywords in Go templates that open a block which `{{ end }}` closes.
const CLOSED_BY_END: [&str; 5] = ["if", "range", "with", "define", "block"];
/// The template keywords that start another branch of a condition.
const BRANCHES: [&str; 5] = ["else", "elif", "elsif", "elseif", "when"];
/// The names of template tags that output a value, as in `{{< ref "a.md" >}}`. Such a tag is part of its
/// paragraph even when it is alone on a line.
const VALUES: [&str; 3] = ["ref", "relref", "param"];
/// A template tag whose name contains one of these words wraps code, as `{{< highlight go >}}` does.
const CODE_NAMES: [&str; 9] =
    ["highlight", "code", "example", "terminal", "console", "shell", "mermaid", "math", "katex"];

/// The MkDocs include marker. Either a file name follows it on the same line, or file names are listed between two
/// lines that have only the marker.
pub const SNIPPET: &str = "--8<--";
/// A line that starts with one of these includes a file.
const INCLUDES: [&str; 3] = ["--8<-- ", "@include ", "<<< "];
/// Whole lines that insert a table of contents, or end the summary of a blog post.
const MARKERS: [&str; 4] = ["[TOC]", "[[_TOC_]]", "[[toc]]", "<!--more-->"];

/// Whether a tag opens, branches or closes an enclosure, which is the text between a pair of tags.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Edge<'a> {
    /// Opens an enclosure, provided that a closing tag with the same name follows.
    Opens(&'a str),
    /// Starts another branch, as `else` does.
    Branches,
    Closes(&'a str),
}

impl Template {
    /// Returns the kind of template tag, such as `{%` or `{{`, that `text` starts with.
    pub fn at_start_of(text: &str) -> Option<&'static Self> {
        TEMPLATES.iter().find(|template| text.starts_with(template.open))
    }

    /// Returns the first word inside `tag`, and whether a slash stands before that word, as in `{{< /note >}}`.
    fn name<'a>(&self, tag: &'a str) -> (&'a str, bool) {
        let inside = tag[self.open.len()..].trim_start_matches([' ', '-', '+', '~']);
        let name = inside.trim_start_matches(['/', ' ']);
        let end = name.find(|c: char| !c.is_alphanumeric() && !"_-/".contains(c));
        let has_slash = name.len() < inside.len() || self.open.ends_with('/');
        (name[..end.unwrap_or(name.len())].trim_end_matches(['-', '/']), has_slash)
    }

    pub fn edge<'a>(&self, tag: &'a str) -> Edge<'a> {
        match self.name(tag) {
            (name, true) => Edge::Closes(name),
            (name, _) if BRANCHES.contains(&name) => Edge::Branches,
            (name, _) if self.open == "{{" && CLOSED_BY_END.contains(&name) => Edge::Opens(""),
            (name, _) if !self.is_statement && name != "end" => Edge::Opens(self.open),
            (name, _) => match name.strip_prefix("end") {
                Some(name) if !self.close.ends_with(">}}") => Edge::Closes(name),
                _ => Edge::Opens(name),
            },
        }
    }

    /// Whether `tag`, when alone on its lines, is a block of its own and not part of a paragraph.
    pub fn stands_alone(&self, tag: &str) -> bool {
        if self.is_statement {
            !VALUES.contains(&self.name(tag).0)
        } else {
            self.edge(tag) != Edge::Opens(self.open)
        }
    }

    /// Whether `tag` outputs nothing, as `{% if a %}` does, and so leaves a blank line in the built page.
    pub fn outputs_nothing(&self, tag: &str) -> bool {
        match self.open {
            "{%" => !self.name(tag).0.starts_with("include"),
            _ => !self.is_statement,
        }
    }

    /// Returns the name of `tag` if it opens a block of code: `highlight` for `{{< highlight go >}}`.
    pub fn opens_code<'a>(&self, tag: &'a str) -> Option<&'a str> {
        let Edge::Opens(name) = self.edge(tag) else { return None };
        let has_language = tag.contains("lang=") || tag.contains("language=");
        let holds_code =
            CODE_NAMES.iter().any(|part| name.contains(part)) || has_language && self.open == "{{<";
        // Only `{{<` and `{%` can wrap code: `{{%` wraps Markdown, and `{{#` includes a file.
        (holds_code && matches!(self.open, "{{<" | "{%")).then_some(name)
    }
}

/// Whether a template's `tag` removes the spaces and line ends before it, as `{%- if a %}` does.
pub fn trims_before(tag: &str) -> bool {
    tag.trim_start_matches(['{', '%', '#']).starts_with(['-', '~'])
}

/// Whether a template's `tag` removes the spaces and line ends after it, as `{% if a -%}` does.
pub fn trims_after(tag: &str) -> bool {
    tag.trim_end_matches(['}', '%', '#']).ends_with(['-', '~'])
}

pub fn trims(tag: &str) -> bool {
    trims_before(tag) || trims_after(tag)
}

/// Whether `line` opens or closes a fenced code block. Its indentation and `>` marks must have been removed.
pub fn is_fence(line: &str) -> bool {
    line.starts_with("```") || line.starts_with("~~~")
}

/// Whether a line's `content` starts like a link definition, as `[label]: address` does.
pub fn is_definition(content: &str) -> bool {
    content.starts_with('[')
        && !content.starts_with("[^")
        && content.split_once(']').is_some_and(|(_, rest)| rest.starts_with(':'))
}

/// Whether `text` may have a template tag or a MkDocs include (`--8<--`). Either can change how lines
/// beyond the next blank line are parsed.
pub fn may_affect_distant_lines(text: &str) -> bool {
    let has = |sign: &str| memchr::memmem::find(text.as_bytes(), sign.as_bytes()).is_some();
    has("{{") || has("{%") || has(SNIPPET)
}

/// A kind of line in a site generator's own syntax. Such a line is compared as raw text, and not parsed as
/// Markdown.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Line {
    /// `:::tip`, or the `:::` that closes it.
    Directive,
    /// `/// warning`, or the `///` that closes it. Its options are indented right below it.
    Block,
    /// `!!! note` or `=== "Tab"`. Its content is indented below it.
    Admonition,
    /// `[!note] Title`, at the start of a quote.
    Callout,
    /// A line that includes a file (`--8<-- "a.md"`), is a marker (`[TOC]`), or defines an abbreviation
    /// (`*[CI]: text`).
    Statement,
}

impl Line {
    /// Recognises a line of site generator syntax, such as `:::tip` or `!!! note`. `line` must come without
    /// its indentation, bullet and `>` marks.
    pub fn of(line: &str) -> Option<Self> {
        let after = |signs| Some(line.strip_prefix(signs)?.trim_start_matches(['+', '!', ' ']));
        let is_named = |rest: &str| rest.starts_with(char::is_alphabetic);
        let is_tab = |rest: &str| rest.starts_with('"') && rest != &line[3..];
        match line.as_bytes().first()? {
            _ if MARKERS.contains(&line.trim_end()) => Some(Self::Statement),
            b'*' => {
                let (_, rest) = line.strip_prefix("*[")?.split_once(']')?;
                rest.starts_with(':').then_some(Self::Statement)
            }
            // A `:::` that is closed on the same line, as in `:::image a.png:::`, is part of its paragraph.
            b':' if line.starts_with(":::") && !line.trim_start_matches(':').contains(":::") => {
                Some(Self::Directive)
            }
            b'/' if line.starts_with("///") => {
                let name = line.trim_start_matches('/').trim();
                (name.is_empty() || is_named(name)).then_some(Self::Block)
            }
            b'[' => {
                let (name, _) = line.strip_prefix("[!")?.split_once(']')?;
                let is_word = name.chars().all(|c| c.is_ascii_alphabetic() || c == '-');
                (is_word && is_named(name)).then_some(Self::Callout)
            }
            _ if after("!!!").or(after("???")).is_some_and(is_named) => Some(Self::Admonition),
            _ if after("===").is_some_and(is_tab) => Some(Self::Admonition),
            _ => INCLUDES.iter().any(|start| line.starts_with(start)).then_some(Self::Statement),
        }
    }

    /// Whether a `:::` or `///` line opens or closes an enclosure. `None` for other lines.
    pub fn edge(line: &str) -> Option<Edge<'static>> {
        let fence = [":::", "///"].into_iter().find(|fence| line.starts_with(fence))?;
        let name = line.trim_start_matches([':', '/', ' ']);
        let closes = name.is_empty() || name.ends_with("-end") && !name.contains(' ');
        Some(if closes { Edge::Closes(fence) } else { Edge::Opens(fence) })
    }
}

/// Whether an HTML or JSX tag opens or closes an enclosure. `None` for a self-closing tag.
pub fn edge_of_tag(tag: &str) -> Option<Edge<'_>> {
    let name = tag.trim_start_matches(['<', '/']).split([' ', '>']).next()?;
    let edge = if tag.starts_with("</") { Edge::Closes(name) } else { Edge::Opens(name) };
    (!tag.ends_with("/>")).then_some(edge)
}

/// The length of the attribute list that `text` starts with, such as `{: .lead }` or `{#id}`. With
/// `allows_any_key`, as after a link or in a heading, `{target=_blank}` is one too.
pub fn attribute_list(text: &str, allows_any_key: bool) -> Option<usize> {
    let length = 1 + text.get(1..)?.find(['{', '}', '\n'])?;
    let inside = text[1..length].trim_start_matches(' ');
    let is_list = inside.starts_with(':')
        || inside
            .strip_prefix(['.', '#'])
            .is_some_and(|name| name.starts_with(char::is_alphanumeric) && !name.contains(','))
        || allows_any_key && inside.contains('=');
    (is_list && text[length..].starts_with('}')).then_some(length + 1)
}

/// Returns the explicit anchor at the end of `heading`: the `id` of `{#id}`, `{: .wide #id }`,
/// `{/* #id */}` or `<!-- #id -->`.
pub fn heading_id(heading: &str) -> Option<&str> {
    let heading = heading.lines().next()?.trim_end_matches([' ', '\t', '#']);
    let in_braces = || Some(heading.strip_suffix('}')?.rsplit_once('{')?.1);
    let in_comment = || Some(heading.strip_suffix("-->")?.rsplit_once("<!--")?.1);
    let inside = in_braces().or_else(in_comment)?.trim_matches([':', '/', '*']);
    inside.split_whitespace().find_map(|word| word.strip_prefix('#'))
}
