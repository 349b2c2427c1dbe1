//! The model's arithmetic in floating point: the baseline that the integer path is measured
//! against. On the board it uses `f32` and micromath; on the host, `f64` gives the exact answer.

use core::ops::{Add, Div, Mul, Sub};
use micromath::F32Ext;
use vulngate_core::model::format::TermBranch;
use vulngate_core::model::{i32s, u16s};
use vulngate_core::{Model, TERMS, Tally, TermCounts, WIDTH};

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

/// An unsigned number in units of 2^-32.
fn tiny<R: Real>(value: u32) -> R {
    fixed::<R>((value >> 16) as i32) + fixed::<R>((value & 0xffff) as i32) / R::of(1 << 16)
}

fn add_row<R: Real>(sums: &mut [R; WIDTH], row: &[u8; WIDTH], weight: R) {
    sums.iter_mut()
        .zip(row)
        .for_each(|(sum, &entry)| *sum = *sum + weight * R::of((entry as i8).into()));
}

fn project_terms<R: Real>(
    branch: &TermBranch<'_>,
    counts: &[u16; TERMS],
    logarithmic: bool,
) -> [R; WIDTH] {
    let (mut sums, mut squares) = ([R::of(0); WIDTH], R::of(0));
    let tables = u16s(branch.idf).zip(branch.gains).zip(branch.rows.as_chunks().0);
    for (&count, ((idf, &gain), row)) in counts.iter().zip(tables).filter(|(count, _)| **count != 0)
    {
        let count = R::of(count.into());
        let value = if logarithmic { R::of(1) + count.log() } else { count } * R::of(idf.into());
        squares = squares + value * value;
        add_row(&mut sums, row, value * R::of(gain.into()));
    }
    let factor = tiny::<R>(branch.scale) / larger(squares, R::of(1)).root();
    sums.map(|sum| sum * factor)
}

/// The calibrated logit for these counts.
pub fn logit<R: Real>(model: &Model<'_>, terms: &TermCounts, tally: &Tally) -> R {
    let (contents, zero) = (model.contents(), R::of(0));
    let (structure, head, mut counted) = (&contents.structure, &contents.head, [zero; WIDTH]);
    for (count, (gain, row)) in
        model.counts().zip(i32s(structure.gains).zip(structure.rows.as_chunks().0))
    {
        if tally.get(count) != 0 {
            let value = R::of(tally.get(count).try_into().unwrap_or(i32::MAX));
            let value = if contents.logarithmic { (value + R::of(1)).log() } else { value };
            add_row(&mut counted, row, value * tiny(gain as u32));
        }
    }
    let branches = [
        (project_terms(&contents.words, &terms[0], contents.logarithmic), contents.words.bias),
        (
            project_terms(&contents.characters, &terms[1], contents.logarithmic),
            contents.characters.bias,
        ),
        (counted, structure.bias),
    ];
    let (mut gating, mut outputs) = ([zero; 3], [zero; 3]);
    let (mut weights, unit) =
        (head.weights.as_chunks::<8>().0.iter(), R::of(1) / R::of(1 << head.shift));
    for ((values, bias), output) in branches.into_iter().zip(&mut outputs) {
        for ((value, bias), weights) in values.into_iter().zip(i32s(bias)).zip(&mut weights) {
            let value = (value + fixed(bias)) * unit;
            if !contents.rectified || value > zero {
                for (sum, weight) in gating.iter_mut().chain([&mut *output]).zip(u16s(weights)) {
                    *sum = *sum + value * R::of((weight as i16).into());
                }
            }
        }
    }
    let head = head.scalars();
    let gating: [R; 3] = core::array::from_fn(|gate| gating[gate] + fixed(head.bias[gate]));
    let top = gating.into_iter().fold(gating[0], larger);
    let [a, b, c] = gating.map(|gate| larger(gate - top, R::of(-30)).power());
    let fused =
        (a * outputs[0] + b * outputs[1] + c * outputs[2]) / (a + b + c) + fixed(head.bias[3]);
    fused * fixed(head.slope) + fixed(head.offset)
}
