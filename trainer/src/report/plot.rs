//! The three kinds of plot that reports use, as SVG.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use std::ops::Range;

const WIDTH: u32 = 440;
const FONT: (&str, u32) = ("sans-serif", 15);
const BLUE: RGBColor = RGBColor(37, 99, 168);
const ORANGE: RGBColor = RGBColor(204, 85, 0);
const COLOURS: [RGBColor; 7] = [
    BLUE,
    ORANGE,
    RGBColor(150, 158, 168),
    RGBColor(27, 110, 60),
    RGBColor(128, 64, 160),
    RGBColor(190, 150, 0),
    RGBColor(28, 36, 48),
];
/// How many bars of a long list are drawn.
const LARGEST: usize = 8;
const GRID: RGBColor = RGBColor(227, 232, 238);

/// A line's name and its points.
pub(crate) type Line = (String, Vec<(f64, f64)>);
type Drawn = Result<(), Box<dyn std::error::Error>>;

pub(crate) struct Plot {
    pub title: String,
    pub svg: String,
}

impl Plot {
    fn draw(
        title: &str,
        height: u32,
        draw: impl FnOnce(&DrawingArea<SVGBackend<'_>, Shift>) -> Drawn,
    ) -> Self {
        let mut svg = String::new();
        let drawn = draw(&SVGBackend::with_string(&mut svg, (WIDTH, height)).into_drawing_area());
        let title =
            drawn.map_or_else(|error| format!("{title} (not drawn: {error})"), |()| title.into());
        Self { title, svg }
    }

    /// Horizontal bars from zero, each with its name and its value.
    pub(crate) fn bars(title: &str, bars: &[(String, f64)], digits: usize) -> Self {
        const ROW: i32 = 22;
        let longest = bars.iter().fold(f64::MIN_POSITIVE, |top, (_, value)| top.max(*value));
        Self::draw(title, ROW as u32 * bars.len() as u32 + 8, |area| {
            for (top, (name, value)) in (4..).step_by(ROW as usize).zip(bars) {
                let left = 190;
                let middle = top + ROW / 2;
                let right = left + (value / longest * 185.0) as i32;
                area.draw_text(&shortened(name, 25), &label(HPos::Right), (left - 6, middle))?;
                area.draw(&Rectangle::new(
                    [(left, top + 3), (right, top + ROW - 3)],
                    BLUE.filled(),
                ))?;
                area.draw_text(
                    &format!("{value:.digits$}"),
                    &label(HPos::Left),
                    (right + 5, middle),
                )?;
            }
            Ok(())
        })
    }

    /// The longest of some bars.
    pub(crate) fn largest(title: &str, mut bars: Vec<(String, f64)>, digits: usize) -> Self {
        bars.retain(|(_, value)| !value.is_nan());
        bars.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        bars.truncate(LARGEST);
        Self::bars(title, &bars, digits)
    }

    /// Named lines, with a dot at each point.
    pub(crate) fn lines(title: &str, x_name: &str, y_name: &str, lines: Vec<Line>) -> Self {
        const NAMES_PER_ROW: usize = 3;
        const NAME_WIDTH: usize = 135;
        const ROW: usize = 20;
        let points = || lines.iter().flat_map(|(_, points)| points);
        let x_range = span(points().map(|&(x, _)| x));
        let y_range = span(points().map(|&(_, y)| y));
        let legend_height = (10 + ROW * lines.len().div_ceil(NAMES_PER_ROW)) as u32;
        Self::draw(title, 260 + legend_height, |area| {
            let mut chart = ChartBuilder::on(area);
            chart.margin(8).margin_top(legend_height).margin_right(18);
            chart.x_label_area_size(42).y_label_area_size(66);
            let mut chart = chart.build_cartesian_2d(x_range, y_range)?;
            let short = |value: &f64| ((value * 1e4).round() / 1e4 + 0.0).to_string();
            let mut mesh = chart.configure_mesh();
            mesh.x_labels(7).y_labels(6).max_light_lines(0).bold_line_style(GRID).label_style(FONT);
            mesh.x_label_formatter(&short).y_label_formatter(&short);
            mesh.x_desc(x_name).y_desc(y_name).draw()?;
            for (at, (name, points)) in lines.iter().enumerate() {
                let colour = COLOURS[at % COLOURS.len()].filled();
                let points = points.iter().copied().filter(|(_, y)| y.is_finite());
                chart.draw_series(LineSeries::new(points, colour.stroke_width(2)).point_size(2))?;
                if lines.len() > 1 {
                    let left = (34 + NAME_WIDTH * (at % NAMES_PER_ROW)) as i32;
                    let top = (9 + ROW * (at / NAMES_PER_ROW)) as i32;
                    area.draw(&Rectangle::new([(left, top), (left + 10, top + 10)], colour))?;
                    area.draw_text(&shortened(name, 15), &label(HPos::Left), (left + 15, top + 5))?;
                }
            }
            Ok(())
        })
    }

    /// A square of correlations. The columns are in the order of the rows.
    pub(crate) fn heatmap(
        title: &str,
        names: &[&str],
        value: impl Fn(usize, usize) -> f64,
    ) -> Self {
        const LEFT: i32 = 135;
        const ROW: i32 = 30;
        let width = (WIDTH as i32 - LEFT) / names.len() as i32;
        let centre = |column: usize| LEFT + width * column as i32 + width / 2;
        Self::draw(title, ROW as u32 * (names.len() as u32 + 1), |area| {
            for (row, name) in names.iter().enumerate() {
                let top = ROW * (row as i32 + 1);
                let middle = top + ROW / 2;
                let number = format!("({})", row + 1);
                area.draw_text(
                    &format!("{name} {number}"),
                    &label(HPos::Right),
                    (LEFT - 6, middle),
                )?;
                area.draw_text(&number, &label(HPos::Center), (centre(row), ROW / 2))?;
                for column in 0..names.len() {
                    let value = value(row, column);
                    if value.is_nan() {
                        continue;
                    }
                    let left = centre(column) - width / 2;
                    let corners = [(left, top), (left + width - 1, top + ROW - 1)];
                    let colour = if value < 0.0 { ORANGE } else { BLUE };
                    area.draw(&Rectangle::new(
                        corners,
                        colour.mix(0.05 + 0.5 * value.abs()).filled(),
                    ))?;
                    let text = format!("{:.2}", (value * 100.0).round() / 100.0 + 0.0);
                    area.draw_text(&text, &label(HPos::Center), (centre(column), middle))?;
                }
            }
            Ok(())
        })
    }
}

fn shortened(name: &str, characters: usize) -> String {
    vulngate_host::text::excerpt(name.as_bytes(), characters)
}

fn label(anchor: HPos) -> TextStyle<'static> {
    TextStyle::from(FONT.into_font()).pos(Pos::new(anchor, VPos::Center))
}

/// The values' range, with a margin. It is never empty.
fn span(values: impl Iterator<Item = f64>) -> Range<f64> {
    let finite = values.filter(|value| value.is_finite()).map(|value| (value, value));
    let (low, high) = finite.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((0.0, 1.0));
    let margin = (0.04 * (high - low)).max(1e-4);
    low - margin..high + margin
}
