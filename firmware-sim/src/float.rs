//! The model's arithmetic in floating point: the baseline that the integer path is measured
//! against. On the board it uses `f32` and micromath; on the host, `f64` gives the exact answer.

use core::ops::{Add, Div, Mul, Sub};
use micromath::F32Ext;
use vulngate_core::model::format::Contents;
use vulngate_core::model::{Branch, Row, u16s};
use vulngate_core::{Count, Tally, TermCounts, WIDTH};

/// A floating-point type and its library.
pub trait Real:
    Copy
    + PartialOrd
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
{
    /// The same number.
    fn of(value: i32) -> Self;
    /// The natural logarithm.
    fn log(self) -> Self;
    /// Its inverse.
    fn power(self) -> Self;
    /// The square root.
    fn root(self) -> Self;
}

impl Real for f32 {
    fn of(value: i32) -> Self {
        value as f32
    }

    fn log(self) -> Self {
        F32Ext::ln(self)
    }

    fn power(self) -> Self {
        F32Ext::exp(self)
    }

    fn root(self) -> Self {
        F32Ext::sqrt(self)
    }
}

fn larger<R: Real>(a: R, b: R) -> R {
    if a > b { a } else { b }
}

fn fixed<R: Real>(value: i32) -> R {
    R::of(value) / R::of(1 << 16)
}

/// Adds a row, for a term or count of this value.
fn add_row<R: Real>(sums: &mut [R; WIDTH], row: Option<Row<'_>>, value: R) {
    let Some(Row { step, entries }) = row else { return };
    let step =
        fixed::<R>((step >> 16) as i32) + fixed::<R>((step & 0xffff) as i32) / R::of(1 << 16);
    let weight = value * step;
    for (sum, &entry) in sums.iter_mut().zip(entries) {
        *sum = *sum + weight * R::of((entry as i8).into());
    }
}

/// A branch's outputs, before their biases.
fn project<R: Real>(
    contents: &Contents<'_>,
    branch: Branch,
    terms: &TermCounts,
    tally: &Tally,
) -> [R; WIDTH] {
    let mut sums = [R::of(0); WIDTH];
    let Some(tables) = contents.terms(branch) else {
        let counts = contents.structure.counts.iter().filter_map(|&id| Count::from_id(id));
        let counts = counts.map(|count| tally.get(count)).enumerate();
        for (at, count) in counts.filter(|&(_, count)| count != 0) {
            let count = R::of(count.try_into().unwrap_or(i32::MAX));
            let value = if contents.logarithmic { (count + R::of(1)).log() } else { count };
            add_row(&mut sums, contents.row(branch, at), value);
        }
        return sums;
    };
    let mut squares = R::of(0);
    let counts = terms[branch as usize].iter().zip(u16s(tables.idf)).enumerate();
    for (at, (&count, idf)) in counts.filter(|(_, (count, _))| **count != 0) {
        let count = R::of(count.into());
        let frequency = if contents.logarithmic { R::of(1) + count.log() } else { count };
        let value = frequency * R::of(idf.into());
        squares = squares + value * value;
        add_row(&mut sums, contents.row(branch, at), value);
    }
    let factor = R::of(1) / larger(squares, R::of(1)).root();
    sums.map(|sum| sum * factor)
}

/// The calibrated logit for these counts.
pub fn logit<R: Real>(contents: &Contents<'_>, terms: &TermCounts, tally: &Tally) -> R {
    let head = contents.head.scalars();
    let unit = R::of(1) / R::of(1 << contents.head.shift);
    let mut gating = head.gate_biases.map(fixed::<R>);
    let mut outputs = [R::of(0); 3];
    for (branch, output) in Branch::ALL.into_iter().zip(&mut outputs) {
        let values = project::<R>(contents, branch, terms, tally).into_iter();
        for ((value, bias), weights) in
            values.zip(contents.biases(branch)).zip(contents.head_weights(branch))
        {
            let value = (value + fixed(bias)) * unit;
            if !contents.rectified || value > R::of(0) {
                for (sum, weight) in gating.iter_mut().zip(weights.gates) {
                    *sum = *sum + value * R::of(weight.into());
                }
                *output = *output + value * R::of(weights.output.into());
            }
        }
    }
    let top = gating.into_iter().fold(gating[0], larger);
    let [a, b, c] = gating.map(|gate| larger(gate - top, R::of(-30)).power());
    let fused = (a * outputs[0] + b * outputs[1] + c * outputs[2]) / (a + b + c);
    (fused + fixed(head.output_bias)) * fixed(head.slope) + fixed(head.offset)
}
