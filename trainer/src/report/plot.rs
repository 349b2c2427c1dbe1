//! The three kinds of plot that reports use, as SVG.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use std::ops::Range;

const WIDTH: u32 = 440;
const FONT: (&str, u32) = ("sans-serif", 15);
const COLOURS: [RGBColor; 3] =
    [RGBColor(37, 99, 168), RGBColor(204, 85, 0), RGBColor(150, 158, 168)];
const GRID: RGBColor = RGBColor(227, 232, 238);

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
                let (left, middle) = (190, top + ROW / 2);
                let right = left + (value / longest * 185.0) as i32;
                let name: String = name.chars().filter(|c| !c.is_control()).take(27).collect();
                area.draw_text(&name, &label(HPos::Right), (left - 6, middle))?;
                area.draw(&Rectangle::new(
                    [(left, top + 3), (right, top + ROW - 3)],
                    COLOURS[0].filled(),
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

    /// Up to three named lines, with a dot at each point.
    pub(crate) fn lines(
        title: &str,
        [x_name, y_name]: [&str; 2],
        series: &[(&str, Vec<(f64, f64)>)],
    ) -> Self {
        let points = || series.iter().flat_map(|(_, points)| points);
        let (x_range, y_range) =
            (span(points().map(|point| point.0)), span(points().map(|point| point.1)));
        Self::draw(title, 290, |area| {
            let mut chart = ChartBuilder::on(area);
            chart
                .margin(8)
                .margin_top(30)
                .margin_right(18)
                .x_label_area_size(42)
                .y_label_area_size(66);
            let mut chart = chart.build_cartesian_2d(x_range, y_range)?;
            let short = |value: &f64| ((value * 1e4).round() / 1e4 + 0.0).to_string();
            let mut mesh = chart.configure_mesh();
            mesh.x_labels(7).y_labels(6).max_light_lines(0).bold_line_style(GRID).label_style(FONT);
            mesh.x_label_formatter(&short)
                .y_label_formatter(&short)
                .x_desc(x_name)
                .y_desc(y_name)
                .draw()?;
            for (((name, points), colour), left) in
                series.iter().zip(COLOURS).zip((74..).step_by(125))
            {
                chart.draw_series(
                    LineSeries::new(points.iter().copied(), colour.filled().stroke_width(2))
                        .point_size(2),
                )?;
                if series.len() > 1 {
                    area.draw(&Rectangle::new([(left, 9), (left + 10, 19)], colour.filled()))?;
                    area.draw_text(name, &label(HPos::Left), (left + 15, 14))?;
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
        let (left, height) = (135, 30);
        let width = (WIDTH as i32 - left) / names.len() as i32;
        Self::draw(title, height as u32 * (names.len() as u32 + 1), |area| {
            for (row, name) in names.iter().enumerate() {
                let (top, centre) = (height * (row as i32 + 1), |column: usize| {
                    left + width * column as i32 + width / 2
                });
                area.draw_text(
                    &format!("{name} ({})", row + 1),
                    &label(HPos::Right),
                    (left - 6, top + height / 2),
                )?;
                area.draw_text(
                    &format!("({})", row + 1),
                    &label(HPos::Center),
                    (centre(row), height / 2),
                )?;
                for (column, value) in (0..names.len())
                    .map(|column| (column, value(row, column)))
                    .filter(|(_, value)| !value.is_nan())
                {
                    let corners = [
                        (centre(column) - width / 2, top),
                        (centre(column) + width / 2 - 1, top + height - 1),
                    ];
                    area.draw(&Rectangle::new(
                        corners,
                        COLOURS[usize::from(value < 0.0)].mix(0.05 + 0.5 * value.abs()).filled(),
                    ))?;
                    area.draw_text(
                        &format!("{:.2}", (value * 100.0).round() / 100.0 + 0.0),
                        &label(HPos::Center),
                        (centre(column), top + height / 2),
                    )?;
                }
            }
            Ok(())
        })
    }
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
