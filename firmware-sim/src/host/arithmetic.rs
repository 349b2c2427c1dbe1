//! Compares the integer arithmetic with floating point, from counts to a logit.

use crate::qemu::{self, instructions};
use crate::spread::Spread;
use crate::wire;
use anyhow::Result;
use firmware_sim::float::{self, Real};
use std::fmt;
use std::path::Path;
use vulngate_core::text::Reader;
use vulngate_core::{Counter, Model, TableCounter};

/// Float arithmetic is slow to emulate, so it is timed on at most so many functions.
const MOST_FUNCTIONS: usize = 500;

#[derive(serde::Serialize)]
pub struct Comparison {
    integer_arithmetic: Arithmetic,
    micromath_arithmetic: Arithmetic,
}

#[derive(serde::Serialize)]
struct Arithmetic {
    instructions: Spread,
    /// Against the same model in `f64`.
    logit_error: Spread,
}

impl Comparison {
    pub fn take(image: &Path, model_file: &[u8], functions: &[&[u8]]) -> Result<Self> {
        let model = &Model::from_bytes(model_file)?;
        let stride = functions.len().div_ceil(MOST_FUNCTIONS).max(1);
        let functions: Vec<_> = functions.iter().copied().step_by(stride).collect();
        let (sent, _) = qemu::boot(image, model_file, &wire::frames(&functions))?;
        let mut sent = &*sent;
        let mut reader = Reader::new(model.text_mode(), TableCounter::new(model));
        let mut integers = Vec::new();
        let mut reals = Vec::new();
        for code in functions {
            reader.push(code);
            let Exact(exact) = reader
                .finish(|counter, tally| float::logit(model.contents(), counter.counts(), tally));
            let [integer, integer_ticks, real, real_ticks] = wire::words(&mut sent)?;
            integers.push((integer_ticks, f64::from(integer as i32) / 65536.0 - exact));
            reals.push((real_ticks, f64::from(f32::from_bits(real)) - exact));
        }
        Ok(Self {
            integer_arithmetic: Arithmetic::of(&integers),
            micromath_arithmetic: Arithmetic::of(&reals),
        })
    }
}

impl Arithmetic {
    /// From each function's ticks and error.
    fn of(runs: &[(u32, f64)]) -> Self {
        Self {
            instructions: Spread::of(runs.iter().map(|&(ticks, _)| instructions(ticks.into()))),
            logit_error: Spread::of(runs.iter().map(|(_, error)| error.abs())),
        }
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "From counts to a logit:")?;
        for (name, path) in
            [("integer", &self.integer_arithmetic), ("micromath", &self.micromath_arithmetic)]
        {
            writeln!(f, "{name:14}instructions: {}", path.instructions)?;
            writeln!(f, "{:14}logit error: {:.4}", "", path.logit_error)?;
        }
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Exact(f64);

macro_rules! operators {
    ($($name:ident $method:ident),*) => {$(
        impl std::ops::$name for Exact {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div);

impl Real for Exact {
    fn of(value: i32) -> Self {
        Self(value.into())
    }

    fn log(self) -> Self {
        Self(self.0.ln())
    }

    fn power(self) -> Self {
        Self(self.0.exp())
    }

    fn root(self) -> Self {
        Self(self.0.sqrt())
    }
}
