//! SVG helpers for all the charts: colours, a light and a dark theme, and labels that are shortened to fit.

use maud::html;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::facts::SIGNATURE;
use crate::model::visible::show;

/// The width of every chart, in pixels. It is narrow enough for a phone, where a wider chart would be scaled down and
/// become unreadable.
pub const WIDTH: i32 = 380;
pub const MARGIN: i32 = 14;

pub const PAPER: RGBColor = RGBColor(0xFF, 0xFF, 0xFF);
pub const INK: RGBColor = RGBColor(0x1F, 0x23, 0x28);
pub const FAINT_INK: RGBColor = RGBColor(0x59, 0x63, 0x6E);
pub const RULE: RGBColor = RGBColor(0xD8, 0xDE, 0xE4);

// The three verdicts that count as carried are shades of blue. Altered and dropped are warm colours, and are hatched as
// well.
pub const VERBATIM: RGBColor = RGBColor(0x1B, 0x5E, 0x9E);
pub const RENAMED: RGBColor = RGBColor(0x4F, 0x9A, 0xD6);
pub const REWORDED: RGBColor = RGBColor(0xA6, 0xD0, 0xF2);
pub const ALTERED: RGBColor = RGBColor(0xE6, 0x9F, 0x00);
pub const DROPPED: RGBColor = RGBColor(0xC2, 0x45, 0x0C);
pub const ADDED: RGBColor = RGBColor(0x8C, 0x95, 0x9F);

/// The CSS for the charts' dark theme. The `plotters` crate has no themes, so each rule selects the elements that have
/// one colour of the light theme, and replaces that colour.
const THEME: &str = r##"<style>@media (prefers-color-scheme:dark){.parity-chart [fill="#FFFFFF"]{fill:#151B23}.parity-chart [fill="#1F2328"]{fill:#E6EDF3}.parity-chart [fill="#59636E"]{fill:#A5AEB8}.parity-chart [stroke="#D8DEE4"]{stroke:#3D444D}.parity-chart [fill="#1B5E9E"]{fill:#2A72B8}.parity-chart [stroke="#1B5E9E"]{stroke:#4F9AD6}}</style>"##;

pub type Canvas<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

/// A drawn SVG chart, and the areas of it that become links on the HTML page.
pub struct Chart {
    height: i32,
    /// The markup inside the `svg` element.
    inside: String,
    areas: Vec<Area>,
}

/// A part of a chart that is a link.
pub struct Area {
    /// The left, top, width and height of the clickable rectangle, in pixels.
    pub bounds: [i32; 4],
    pub address: String,
    /// The link's text for screen readers.
    pub label: String,
}

impl Chart {
    /// Returns the chart as a standalone SVG file, without links.
    pub fn picture(&self) -> String {
        self.svg("img", "")
    }

    /// Returns the chart as inline SVG for the HTML page, with its bars and legend as links.
    pub fn with_links(&self) -> String {
        let links = html! {
            @for Area { bounds: [x, y, width, height], address, label } in &self.areas {
                a href=(address) aria-label=(show(label)) { rect x=(x) y=(y) width=(width) height=(height) rx="4" {} }
            }
        };
        self.svg("group", &links.into_string())
    }

    fn svg(&self, role: &str, links: &str) -> String {
        let Self { height, inside, .. } = self;
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"parity-chart\" role=\"{role}\" width=\"{WIDTH}\" \
             height=\"{height}\" viewBox=\"0 0 {WIDTH} {height}\">\n<!-- {SIGNATURE}. -->\n{inside}{links}</svg>\n"
        )
    }
}

/// Draws a chart with a title. `id` prefixes the ids of its hatch patterns, so that charts can share a page.
pub fn chart(
    id: &str,
    title: &str,
    height: i32,
    draw: impl FnOnce(&Canvas<'_>, &mut Vec<Area>) -> Drawn,
) -> Chart {
    let mut areas = Vec::new();
    let mut drawn = String::new();
    {
        let canvas =
            SVGBackend::with_string(&mut drawn, (WIDTH as u32, height as u32)).into_drawing_area();
        let heading = style(15, INK, HPos::Left);
        let heading = TextStyle { font: heading.font.style(FontStyle::Bold), ..heading };
        let all =
            canvas.fill(&PAPER).and_then(|()| canvas.draw_text(title, &heading, (MARGIN, 22)));
        all.and_then(|()| draw(&canvas, &mut areas))
            .and_then(|()| canvas.present())
            .expect("a string takes any drawing");
    }
    let hatch = |name: &str, fill: &str, lines: &str| {
        html! { pattern id={ (id) "-" (name) } width="6" height="6" patternUnits="userSpaceOnUse" {
            rect width="6" height="6" fill=(fill) {}
            path d=(lines) stroke="#fff" stroke-opacity=".55" {}
        } }
    };
    let body =
        drawn.split_once('>').map_or("", |(_, body)| body.trim_end().trim_end_matches("</svg>"));
    // Plotters has no pattern fills, so replace the solid colours of altered and dropped in its output.
    let body = body.replace("fill=\"#E69F00\"", &format!("fill=\"url(#{id}-altered)\""));
    let body = body.replace("fill=\"#C2450C\"", &format!("fill=\"url(#{id}-dropped)\""));
    let head = html! {
        title { (title) }
        defs { (hatch("altered", "#E69F00", "M0 6L6 0")) (hatch("dropped", "#C2450C", "M0 6L6 0M0 0L6 6")) }
    };
    Chart { height, inside: [&head.into_string(), THEME, &body].concat(), areas }
}

/// Returns the style for text that is `size` pixels high, and vertically centred on its position.
pub fn style(size: u32, colour: RGBColor, anchor: HPos) -> TextStyle<'static> {
    /// The `plotters` crate divides each font size by this factor, so sizes are multiplied by it first.
    const POINTS: f64 = 1.24;
    ("sans-serif", f64::from(size) * POINTS)
        .into_font()
        .color(&colour)
        .pos(Pos::new(anchor, VPos::Center))
}

/// Returns an upper estimate of the width of `text` in pixels, in a 12-pixel sans-serif font.
///
/// No real font is measured, so that every machine draws the same chart.
pub fn width(text: &str) -> i32 {
    let of = |c: char| match c {
        'i' | 'j' | 'l' | '.' | ',' | ':' | '\'' | '/' | ' ' | '|' => 4,
        'f' | 'r' | 't' | '-' | '(' | ')' => 5,
        'm' | 'w' | 'M' | 'W' | '%' | '@' => 12,
        'a'..='z' | '0'..='9' | '_' => 8,
        ' '..='~' => 10,
        _ => 13,
    };
    text.chars().map(of).sum()
}

/// Shortens `text` to `room` pixels with an ellipsis in the middle. Invisible characters are spelled out.
pub fn fitted(text: &str, room: i32) -> String {
    let text = show(text);
    if width(&text) <= room {
        return text.into_owned();
    }
    let fitting = |chars: &mut dyn Iterator<Item = char>, mut room: i32| {
        let fits = |c: &char| {
            room -= width(c.encode_utf8(&mut [0; 4]));
            room >= 0
        };
        chars.take_while(fits).collect::<Vec<_>>()
    };
    let room = room - width("…");
    let head = fitting(&mut text.chars(), room * 2 / 5);
    let tail = fitting(&mut text.chars().rev(), room * 3 / 5);
    head.into_iter().chain(['…']).chain(tail.into_iter().rev()).collect()
}
