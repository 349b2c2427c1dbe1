use firmware_sim::{Port, serve};
use vulngate_core::{Model, WithCues};

/// Sends the sample in frames of one byte, and counts the functions that come back.
struct Uart {
    source: &'static [u8],
    sends_length: bool,
    ended: bool,
    functions: usize,
}

impl Port for Uart {
    fn receive(&mut self, buffer: &mut [u8]) -> bool {
        self.sends_length = !self.sends_length;
        match buffer {
            [length] if self.sends_length => *length = u8::from(!self.source.is_empty()),
            [byte] => *byte = *self.source.split_off_first().unwrap(),
            _ => return !std::mem::replace(&mut self.ended, true),
        }
        true
    }

    fn send(&mut self, bytes: &[u8]) {
        let names: [&[u8]; 3] = [b"split_words", b"mean_reading", b"run_command"];
        self.functions += usize::from(names.contains(&bytes));
    }

    fn clock(&mut self) -> u32 {
        0
    }
}

#[test]
fn loading_a_model_and_scanning_never_allocate() {
    let mut uart = Uart {
        source: include_bytes!("../sample.c"),
        sends_length: false,
        ended: false,
        functions: 0,
    };
    let used =
        allocation_counter::measure(|| serve::<WithCues>(&Model::builtin().unwrap(), &mut uart));
    assert_eq!((used.count_total, uart.functions), (0, 3));
    assert_eq!(
        allocation_counter::measure(|| drop(std::hint::black_box(Box::new(1)))).count_total,
        1
    );
}
