//! Times the integer and the float arithmetic on the same counts. Each file is one function, and
//! gets four words back: the integer logit and its ticks, the float logit and its ticks.
#![no_std]
#![no_main]

mod support;

use core::hint::black_box;
use firmware_sim::{CHUNK, Port, float};
use vulngate_core::text::Reader;
use vulngate_core::{Counter, TableCounter};

#[cortex_m_rt::entry]
fn main() -> ! {
    support::run(|model, port| {
        let (mut reader, mut buffer) =
            (Reader::new(model.text_mode(), TableCounter::new(model)), [0; CHUNK]);
        let contents = model.read_contents();
        while let Some(frame) = port.frame(&mut buffer) {
            reader.push(frame);
            if frame.is_empty() {
                reader.finish(|counter, tally| {
                    let (terms, start) = (counter.counts(), port.clock());
                    let integer = black_box(model.judge(black_box(terms), tally).logit);
                    let middle = port.clock();
                    let real = black_box(float::logit::<f32>(&contents, black_box(terms), tally));
                    let ticks = [middle.wrapping_sub(start), port.clock().wrapping_sub(middle)];
                    for word in [integer.0 as u32, ticks[0], real.to_bits(), ticks[1]] {
                        port.send_word(word);
                    }
                });
            }
        }
    })
}
