//! Days and instants. Days are in UTC, so that results do not depend on where they are computed.

pub use jiff::civil::Date;
use jiff::{Timestamp, tz::Offset};

/// Seconds since 1970.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    serde::Serialize,
    serde::Deserialize,
)]
pub struct Time(pub i64);

impl Time {
    /// The day on which it falls.
    pub fn date(self) -> Date {
        Offset::UTC.to_datetime(Timestamp::from_second(self.0).unwrap_or(Timestamp::MAX)).date()
    }

    /// How many years have passed since `earlier`. A clock that ran ahead gives 0.
    pub fn years_since(self, earlier: Self) -> f64 {
        self.0.saturating_sub(earlier.0).max(0) as f64 / (365.25 * 86_400.0)
    }
}
