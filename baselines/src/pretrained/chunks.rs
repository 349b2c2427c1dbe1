//! A long function as overlapping chunks, and their outputs as one vector.

/// Neighbours share one part in so many, so a statement that one cuts is whole in the other.
const OVERLAP_PARTS: usize = 8;

/// Chunks of at most `size` tokens that cover them all. There is always one, and each later one
/// has something new.
pub fn overlapping(tokens: &[u32], size: usize) -> impl Iterator<Item = &[u32]> {
    let overlap = size / OVERLAP_PARTS;
    let starts = (0..tokens.len().saturating_sub(overlap).max(1)).step_by(size - overlap);
    starts.map(move |start| &tokens[start..tokens.len().min(start + size)])
}

/// What the encoder made of one chunk.
pub struct Encoded {
    pub tokens: usize,
    /// The mean of its tokens' states.
    pub mean: Vec<f32>,
}

/// The mean of the chunks, weighed by their tokens, and then their maximum: in the mean alone, one
/// odd chunk of a long function would be lost.
pub fn pool(chunks: &[Encoded], width: usize) -> Vec<f32> {
    let total = chunks.iter().map(|chunk| chunk.tokens).sum::<usize>() as f32;
    let mean = |at: usize| -> f32 {
        chunks.iter().map(|chunk| chunk.mean[at] * (chunk.tokens as f32 / total)).sum()
    };
    let greatest = |at: usize| chunks.iter().map(|chunk| chunk.mean[at]).fold(f32::MIN, f32::max);
    (0..width).map(mean).chain((0..width).map(greatest)).collect()
}

#[test]
fn chunks_overlap_and_cover_every_token() {
    for size in [1, 7, 8, 30] {
        for length in 0..100 {
            let tokens: Vec<u32> = (0..length).collect();
            let mut chunks = overlapping(&tokens, size);
            let mut joined = chunks.next().unwrap().to_vec();
            assert_eq!(joined.len(), size.min(tokens.len()));
            for chunk in chunks {
                let (shared, new) = chunk.split_at(size / OVERLAP_PARTS);
                assert!(chunk.len() <= size && joined.ends_with(shared) && !new.is_empty());
                joined.extend(new);
            }
            assert_eq!(joined, tokens);
        }
    }
}

#[test]
fn a_short_chunk_counts_for_less_in_the_mean_only() {
    let long = Encoded { tokens: 3, mean: vec![0.0, -4.0] };
    let short = Encoded { tokens: 1, mean: vec![8.0, -8.0] };
    assert_eq!(pool(&[long, short], 2), [2.0, -5.0, 8.0, -4.0]);
}
