//! Scans a few lines as a device would: in small chunks, with no heap. Only the printing needs `std`.

use vulngate_core::{BUILTIN_MODEL, Function, Model, ModelError, Scanner};

// For your own model: `include_bytes!("model.vgm")`.
static MODEL: &[u8] = BUILTIN_MODEL;

fn main() -> Result<(), ModelError> {
    let source = b"void greet(char *name) { char line[8]; strcpy(line, name); }\nint one(void) { return 1; }";
    let model = Model::from_bytes(MODEL)?;
    let mut scanner = Scanner::new(&model);
    let mut report = |function: Function<'_>| {
        let (name, percent) =
            (function.definition.name, (100 * function.score.probability.0) >> 16);
        println!("{}: {percent}%, {:?}", name.escape_ascii(), function.cues);
    };
    for chunk in source.chunks(16) {
        scanner.push(chunk, &mut report);
    }
    if let Some(damage) = scanner.finish(&mut report) {
        println!("unbalanced at line {}", damage.line);
    }
    Ok(())
}
