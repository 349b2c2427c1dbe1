//! PyTorch's files from before version 1.6, as encoders of CodeBERT's age have them. candle reads
//! only the zip archives that came later.
//!
//! Five pickles come first: a magic number, a version, facts about the machine, the tensors'
//! layouts, and the keys of their storages. Then each storage follows, after its count of elements.
//! The pickles are parsed as data, and nothing in them is run.

use anyhow::{Context, Result, bail, ensure};
use candle_core::pickle::{Object, Stack, TensorInfo};
use candle_core::{Device, Tensor};
use std::collections::HashMap;
use std::path::Path;

/// The whole first pickle.
pub const MAGIC: &[u8] = b"\x80\x02\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19.";
const CUT_SHORT: &str = "the file is cut short";

/// The tensors by name, from the bytes after [`MAGIC`].
pub fn read(mut rest: &[u8]) -> Result<HashMap<String, Tensor>> {
    let _version = unpickle(&mut rest)?;
    let _machine = unpickle(&mut rest)?;
    let Object::Dict(entries) = unpickle(&mut rest)? else { bail!("it is not a state dict") };
    let Object::List(keys) = unpickle(&mut rest)? else { bail!("it has no list of storages") };

    let mut by_storage = HashMap::<String, Vec<TensorInfo>>::new();
    for (name, value) in entries {
        if let Some(view) = value.into_tensor_info(name, Path::new(""))? {
            by_storage.entry(view.path.trim_start_matches('/').into()).or_default().push(view);
        }
    }
    let mut tensors = HashMap::new();
    for key in keys {
        let views = key.unicode().ok().and_then(|key| by_storage.remove(&key));
        let views = views.context("a storage belongs to no named tensor")?;
        let size = views[0].storage_size.saturating_mul(views[0].dtype.size_in_bytes());
        rest.split_off(..size_of::<u64>()).context(CUT_SHORT)?;
        let storage = rest.split_off(..size).context(CUT_SHORT)?;
        for view in views {
            let tensor = tensor(&view, storage)?;
            tensors.insert(view.name, tensor);
        }
    }
    Ok(tensors)
}

fn unpickle(rest: &mut &[u8]) -> Result<Object> {
    let mut stack = Stack::empty();
    stack.read_loop(rest)?;
    Ok(stack.finalize()?)
}

/// Checkpoints that were converted from other libraries hold slices and transposes of storages.
fn tensor(view: &TensorInfo, storage: &[u8]) -> Result<Tensor> {
    let TensorInfo { name, dtype, layout, .. } = view;
    let size = layout.dims().iter().fold(dtype.size_in_bytes(), |n, &dim| n.saturating_mul(dim));
    // candle gives this offset in bytes.
    let bytes = storage.get(layout.start_offset()..).and_then(|rest| rest.get(..size));
    let bytes = bytes.with_context(|| format!("{name} lies outside its storage"))?;
    let shaped = |dims: &[usize]| Tensor::from_raw_buffer(bytes, *dtype, dims, &Device::Cpu);
    if layout.is_contiguous() {
        return Ok(shaped(layout.dims())?);
    }
    ensure!(layout.is_fortran_contiguous(), "{name} has gaps in its storage");
    let (rows, columns) = layout.shape().dims2()?;
    Ok(shaped(&[columns, rows])?.t()?.contiguous()?)
}
