//! Draws the three charts in `evidence/`: the verdicts, the files that differ most, and the score over time.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::address::{address, of_verdict};
use super::bars::{Group, MOST_BARS};
use super::facts::Evidence;
use super::svg::{
    self, Area, Canvas, Chart, Drawn, FAINT_INK, INK, MARGIN, RULE, WIDTH, fitted, style,
};
use crate::audit::{Counts, FileEntry};
use crate::model::{Percent, Verdict, number};

/// The distance from the top of one bar to the top of the next, in pixels.
const BAR_PITCH: i32 = 34;
/// The width of a chart without its margins.
const INNER: i32 = WIDTH - 2 * MARGIN;

type Series = (&'static str, RGBColor);

const SERIES: [Series; 6] = [
    ("verbatim", svg::VERBATIM),
    ("renamed", svg::RENAMED),
    ("reworded", svg::REWORDED),
    ("altered", svg::ALTERED),
    ("dropped", svg::DROPPED),
    ("added", svg::ADDED),
];

/// How many entries at the start of [`SERIES`] are verdicts. The one after them, `added`, is not a verdict.
const VERDICT_SERIES: usize = 5;
/// The index of `reworded` in [`SERIES`]. The chart of files that differ most shows only the entries from this index
/// on, because `verbatim` and `renamed` sentences need no reason.
const FIRST_DRIFT_SERIES: usize = 2;

struct Bar {
    label: String,
    /// Where a click on the bar leads: a URL fragment within the HTML page.
    address: String,
    value: String,
    /// The number of sentences in each coloured part of the bar, from left to right.
    parts: Vec<usize>,
    /// The number of sentences at which the bar would fill the chart's width.
    full: usize,
}

fn parts(counts: &Counts) -> Vec<usize> {
    Verdict::ALL.iter().map(|&verdict| counts.of(verdict)).chain([counts.added]).collect()
}

/// Draws the chart of verdicts, with a bar for each skill (a folder with a `SKILL.md`), top folder or file.
pub fn verdicts(evidence: &Evidence<'_>) -> Chart {
    let (groups, noun) = super::bars::of(evidence);
    let bar = |group: Group<'_>| {
        let counts = group.counts();
        let value = format!("{} of {}", counts.percent(), number(counts.upstream()));
        let Group { label, address, .. } = group;
        let parts = parts(&counts)[..VERDICT_SERIES].to_vec();
        Bar { label, address, value, parts, full: counts.upstream() }
    };
    let all = Vec::from_iter(groups.into_iter().map(bar));
    bars("verdicts", &format!("Verdicts by {noun}"), &SERIES[..VERDICT_SERIES], &all)
}

/// Draws the chart of the files with the most sentences that need a reason.
pub fn drift(evidence: &Evidence<'_>) -> Chart {
    let files = evidence.audit.most_drifted();
    let full = files.first().map_or(0, |file| file.sentences.drift());
    let bar = |file: &&FileEntry| Bar {
        label: evidence.snapshot.config.map.within_port(evidence.path_of(file)).to_owned(),
        address: address("file", "path", evidence.path_of(file)),
        value: number(file.sentences.drift()),
        parts: parts(&file.sentences)[FIRST_DRIFT_SERIES..].to_vec(),
        full,
    };
    bars(
        "drift",
        "Files that drift most, in sentences",
        &SERIES[FIRST_DRIFT_SERIES..],
        &files.iter().take(MOST_BARS).map(bar).collect::<Vec<_>>(),
    )
}

/// Draws a chart of stacked bars. Each label is above its bar, so that a long name takes no width from the bar.
fn bars(id: &str, title: &str, series: &[Series], bars: &[Bar]) -> Chart {
    const TOP: i32 = 88;
    svg::chart(id, title, TOP + BAR_PITCH * bars.len().max(1) as i32 + 4, |canvas, areas| {
        legend(canvas, series, areas)?;
        if bars.is_empty() {
            canvas.draw_text(
                "No sentence needs a reason.",
                &style(12, FAINT_INK, HPos::Left),
                (MARGIN, TOP + 10),
            )?;
        }
        for (bar, top) in bars.iter().zip((TOP..).step_by(BAR_PITCH as usize)) {
            areas.push(Area {
                bounds: [MARGIN / 2, top - 6, WIDTH - MARGIN, BAR_PITCH],
                address: bar.address.clone(),
                label: format!("{}: {}", bar.label, bar.value),
            });
            let label = fitted(&bar.label, INNER - svg::width(&bar.value) - 10);
            canvas.draw_text(&label, &style(12, INK, HPos::Left), (MARGIN, top + 4))?;
            canvas.draw_text(
                &bar.value,
                &style(12, FAINT_INK, HPos::Right),
                (WIDTH - MARGIN, top + 4),
            )?;
            let mut left = MARGIN;
            for (width, (_, colour)) in
                widths(bar).into_iter().zip(series).filter(|(width, _)| *width > 0)
            {
                canvas.draw(&Rectangle::new(
                    [(left, top + 13), (left + width - 1, top + 24)],
                    colour.filled(),
                ))?;
                left += width;
            }
        }
        Ok(())
    })
}

/// Returns the width in pixels of each coloured part of `bar`.
///
/// A part that is not empty gets a minimum width, so that one sentence among thousands shows. The widest part shrinks
/// to make room.
fn widths(bar: &Bar) -> Vec<i32> {
    const LEAST: i32 = 3;
    let scaled = |count: usize| (count as u64 * INNER as u64 / bar.full.max(1) as u64) as i32;
    let mut widths: Vec<_> = bar
        .parts
        .iter()
        .map(|&count| if count == 0 { 0 } else { scaled(count).max(LEAST) })
        .collect();
    let excess = widths.iter().sum::<i32>() - scaled(bar.parts.iter().sum());
    if let Some(widest) = widths.iter_mut().max() {
        *widest = (*widest - excess).max(LEAST);
    }
    widths
}

fn legend(canvas: &Canvas<'_>, series: &[Series], areas: &mut Vec<Area>) -> Drawn {
    const COLUMN: i32 = 100;
    let columns = if series.len() == 4 { 2 } else { 3 };
    for (nth, (name, colour)) in (0..).zip(series) {
        let x = MARGIN + COLUMN * (nth % columns);
        let y = 46 + 18 * (nth / columns);
        canvas.draw(&Rectangle::new([(x, y - 6), (x + 12, y + 6)], colour.filled()))?;
        canvas.draw_text(name, &style(12, FAINT_INK, HPos::Left), (x + 18, y))?;
        let bounds = [x - 4, y - 9, COLUMN - 4, 18];
        let label = (*name).to_owned();
        areas.push(Area { bounds, address: of_verdict(name), label });
    }
    Ok(())
}

/// Draws the line chart of the carried percentage at each release.
pub fn history(points: &[(&str, Percent)]) -> Chart {
    const HEIGHT: i32 = 230;
    const AXIS: i32 = 42;
    const MOST_LABELS: usize = 4;
    /// If the line chart has more points than this, only the last point is drawn as a dot.
    const MOST_DOTS: usize = 30;
    let lowest = points.iter().map(|(_, percent)| percent.value()).fold(100.0, f64::min);
    // The vertical axis goes down from 100% in four equal steps. Pick the smallest step that fits the lowest point.
    let step =
        [1.0, 2.0, 5.0, 10.0].into_iter().find(|step| 100.0 - 4.0 * step < lowest).unwrap_or(25.0);
    let last = points.len().saturating_sub(1);
    let room = (INNER - AXIS) / points.len().clamp(1, MOST_LABELS) as i32;
    svg::chart("history", "Carried over time", HEIGHT, |canvas, areas| {
        let plot = canvas.margin(58, 36, MARGIN + AXIS + room / 2, MARGIN + room / 2);
        let across = if last == 0 { -1.0..1.0 } else { 0.0..last as f64 };
        let mut chart =
            ChartBuilder::on(&plot).build_cartesian_2d(across, 100.0 - 4.0 * step..100.0)?;
        for percent in (0..=4).map(|nth| 100.0 - f64::from(nth) * step) {
            let y = chart.backend_coord(&(0.0, percent)).1;
            canvas.draw(&PathElement::new([(MARGIN + AXIS, y), (WIDTH - MARGIN, y)], RULE))?;
            canvas.draw_text(
                &format!("{percent}%"),
                &style(12, FAINT_INK, HPos::Right),
                (MARGIN + AXIS - 6, y),
            )?;
        }
        let bounds = [MARGIN / 2, 36, WIDTH - MARGIN, HEIGHT - 42];
        areas.push(Area {
            bounds,
            address: "#history".to_owned(),
            label: "The history, as a table".to_owned(),
        });
        let line: Vec<_> = points
            .iter()
            .enumerate()
            .map(|(nth, (_, percent))| (nth as f64, percent.value()))
            .collect();
        chart.draw_series(LineSeries::new(line.iter().copied(), svg::VERBATIM.stroke_width(2)))?;
        let dotted = if points.len() <= MOST_DOTS { &line[..] } else { &line[last..] };
        chart.draw_series(
            dotted.iter().map(|&point| Circle::new(point, 4, svg::VERBATIM.filled())),
        )?;
        for nth in (0..points.len()).rev().step_by(last.div_ceil(MOST_LABELS - 1).max(1)) {
            let (label, percent) = points[nth];
            let (x, y) = chart.backend_coord(&line[nth]);
            canvas.draw_text(
                &fitted(label, room - 4),
                &style(12, FAINT_INK, HPos::Center),
                (x, HEIGHT - 18),
            )?;
            if nth == last || points.len() <= MOST_LABELS {
                let half = svg::width(&percent.to_string()) / 2;
                canvas.draw(&Rectangle::new(
                    [(x - half, y - 21), (x + half, y - 7)],
                    svg::PAPER.filled(),
                ))?;
                canvas.draw_text(
                    &percent.to_string(),
                    &style(12, INK, HPos::Center),
                    (x, y - 14),
                )?;
            }
        }
        Ok(())
    })
}
