//! Reads a column of dates. One spelling must fit all of them, so none is guessed at.

use jiff::civil::Date;

const SPELLINGS: &[&str] = &[
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%Y%m%d",
    "%d.%m.%Y",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%d-%m-%Y",
    "%m-%d-%Y",
    "%d/%m/%y",
    "%m/%d/%y",
    "%d.%m.%y",
    "%d-%b-%Y",
    "%d-%b-%y",
    "%d %b %Y",
    "%d %B %Y",
    "%b %d, %Y",
    "%B %d, %Y",
];

/// A date, without any time that follows it.
fn parse(text: &str, spelling: &str) -> Option<Date> {
    let (parts, len) = jiff::fmt::strtime::BrokenDownTime::parse_prefix(spelling, text).ok()?;
    let is_whole = text[len..].is_empty() || text[len..].starts_with([' ', 'T']);
    parts.to_date().ok().filter(|date| is_whole && date.year() >= 1900)
}

pub(super) fn parse_all(texts: &[Option<&str>]) -> Result<Vec<Option<Date>>, String> {
    let read = |spelling| -> Result<Vec<_>, usize> {
        texts
            .iter()
            .enumerate()
            .map(|(at, text)| text.map(|text| parse(text, spelling).ok_or(at)).transpose())
            .collect()
    };
    let (mut readings, mut furthest) = (Vec::new(), 0);
    for spelling in SPELLINGS {
        match read(spelling) {
            Ok(dates) => readings.push(dates),
            Err(at) => furthest = furthest.max(at),
        }
    }
    let Some(first) = readings.pop() else {
        return Err(format!(
            "cannot read the date {:?} as the others are written: use 2015-12-29",
            texts[furthest].unwrap_or_default()
        ));
    };
    match readings.iter().find_map(|other| (0..texts.len()).find(|&at| other[at] != first[at])) {
        Some(at) => Err(format!(
            "the date {:?} may have its day or its month first: use 2015-12-29",
            texts[at].unwrap_or_default()
        )),
        None => Ok(first),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use jiff::civil::date;

    #[test]
    fn every_common_spelling_gives_the_same_date() {
        let spellings = [
            "2015-12-29",
            "2015-12-29T10:00:00Z",
            "2015/12/29 10:00",
            "29.12.2015",
            "12/29/2015",
            "29/12/15",
            "29-Dec-15",
            "December 29, 2015",
        ];
        for text in spellings {
            assert_eq!(
                parse_all(&[Some(text), None]),
                Ok(vec![Some(date(2015, 12, 29)), None]),
                "{text}"
            );
        }
    }

    #[test]
    fn other_rows_settle_an_ambiguous_date_or_it_is_refused() {
        assert!(
            parse_all(&[Some("01/02/2015")]).is_err_and(|why| why.contains("day or its month"))
        );
        assert_eq!(
            parse_all(&[Some("01/02/2015"), Some("13/02/2015")]).map(|dates| dates[0]),
            Ok(Some(date(2015, 2, 1)))
        );
        assert!(
            parse_all(&[Some("2015-01-02"), Some("soon")]).is_err_and(|why| why.contains("soon"))
        );
    }
}
