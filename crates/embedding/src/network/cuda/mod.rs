//! The network on an NVIDIA card: products of halves by cuBLAS, summed in floats.

mod card;

use std::sync::{Arc, Mutex, PoisonError};

use cudarc::{
    cublas::CudaBlas,
    driver::{CudaSlice, CudaStream, DevicePtr, PushKernelArg},
};

pub(super) use self::card::Card;
use self::card::{Layer, NULL, Outcome, Pair, blocks, launch, threads};
use super::{
    Patches,
    attention::HEAD,
    elementwise::Norm,
    patches::{PATCH_LENGTH, offsets_and_gains},
    weights::{Block, Dense, Weights},
};

/// Enough to fill a large card, in about 150 MB for the small network.
pub(super) const TOKENS_PER_PASS: usize = 16_384;

#[derive(Debug)]
pub(super) struct Engine {
    card: Card,
    projection: Layer,
    colour_scales: CudaSlice<f32>,
    class_token: CudaSlice<f32>,
    positions: CudaSlice<f32>,
    grid: usize,
    blocks: Vec<Block<Layer, Scaling>>,
    norm: Scaling,
    idle: Mutex<Vec<Lane>>,
}

#[derive(Debug)]
struct Scaling {
    gains: CudaSlice<f32>,
    biases: CudaSlice<f32>,
    epsilon: f32,
}

/// A stream and its buffers, which one thread uses at a time.
#[derive(Debug)]
struct Lane {
    stream: Arc<CudaStream>,
    blas: CudaBlas,
    /// In tokens.
    room: usize,
    pixels: CudaSlice<u8>,
    taps: CudaSlice<f32>,
    log_sizes: CudaSlice<f32>,
    starts: CudaSlice<i32>,
    state: CudaSlice<f32>,
    rows: CudaSlice<Pair>,
    /// Queries, keys and values, or else gates.
    projected: CudaSlice<Pair>,
    hidden: CudaSlice<Pair>,
}

impl Engine {
    pub fn new(card: Card, weights: Weights<Block<Dense, Norm>>) -> Outcome<Self> {
        let scaling = |Norm { gains, biases, epsilon }| {
            Ok(Scaling { gains: card.upload(&gains)?, biases: card.upload(&biases)?, epsilon })
        };
        let Weights { embedding, blocks, norm } = weights;
        let block = |block: Block<_, _>| block.convert(|dense, _| card.layer(dense), scaling);
        let engine = Self {
            projection: card.layer(embedding.projection)?,
            colour_scales: card.upload(offsets_and_gains().as_flattened())?,
            class_token: card.upload(&embedding.class_token)?,
            positions: card.upload(&embedding.positions)?,
            grid: embedding.grid,
            blocks: blocks.into_iter().map(block).collect::<Outcome<_>>()?,
            norm: scaling(norm)?,
            idle: Mutex::default(),
            card,
        };
        engine.card.context.synchronize()?;
        Ok(engine)
    }

    pub fn name(&self) -> String {
        self.card.context.name().unwrap_or_else(|_| "GPU".into())
    }

    /// The last hidden state, with a row for each token of each picture.
    pub fn pass(&self, pictures: &[Patches]) -> Outcome<Vec<f32>> {
        self.card.context.bind_to_thread()?;
        let tokens = pictures.iter().map(|picture| picture.count() + 1).sum();
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let lane = idle().pop().filter(|lane| lane.room >= tokens);
        let mut lane = lane.map_or_else(|| self.lane(tokens), Ok)?;
        self.fill(&mut lane, pictures)?;
        // SAFETY: the lane has room for these tokens, and holds their pictures.
        unsafe { self.run(&lane, pictures, tokens)? };
        let state = lane.stream.clone_dtoh(&lane.state.slice(..tokens * self.width()))?;
        lane.stream.synchronize()?;
        idle().push(lane);
        Ok(state)
    }

    fn width(&self) -> usize {
        self.class_token.len()
    }

    fn lane(&self, tokens: usize) -> Outcome<Lane> {
        let (stream, room) = (self.card.context.new_stream()?, tokens.next_power_of_two());
        let (width, hidden) = (self.width(), self.blocks[0].expansion.outputs());
        Ok(Lane {
            blas: CudaBlas::new(stream.clone())?,
            room,
            pixels: stream.alloc_zeros(room * PATCH_LENGTH)?,
            taps: stream.alloc_zeros(room * 16)?,
            log_sizes: stream.alloc_zeros(room)?,
            starts: stream.alloc_zeros(room + 1)?,
            state: stream.alloc_zeros(room * width)?,
            rows: stream.alloc_zeros(room * width.max(self.projection.inputs) / 2)?,
            projected: stream.alloc_zeros(room * hidden.max(3 * width) / 2)?,
            hidden: stream.alloc_zeros(room * hidden / 2)?,
            stream,
        })
    }

    fn fill(&self, lane: &mut Lane, pictures: &[Patches]) -> Outcome<()> {
        let (mut pixels, mut taps, mut log_sizes) = (Vec::new(), Vec::new(), Vec::new());
        let mut starts = vec![0];
        for picture in pictures {
            pixels.extend([0; PATCH_LENGTH]);
            pixels.extend_from_slice(&picture.pixels);
            taps.extend([-1.0; 16]);
            let own = picture.taps(self.grid).flatten().flatten();
            taps.extend(own.flat_map(|(place, weight)| [place as f32, weight]));
            log_sizes.extend(picture.log_sizes());
            starts.push(log_sizes.len() as i32);
        }
        lane.stream.memcpy_htod(&pixels, &mut lane.pixels)?;
        lane.stream.memcpy_htod(&taps, &mut lane.taps)?;
        lane.stream.memcpy_htod(&log_sizes, &mut lane.log_sizes)?;
        Ok(lane.stream.memcpy_htod(&starts, &mut lane.starts)?)
    }

    /// # Safety
    /// The lane has room for `tokens`, and was filled with these pictures.
    #[rustfmt::skip]
    unsafe fn run(&self, lane: &Lane, pictures: &[Patches], tokens: usize) -> Outcome<()> {
        let Lane { stream, blas, state, rows, projected, hidden, .. } = lane;
        let (card, on, width) = (&self.card, (blas, &**stream), self.width() as i32);
        let address = |numbers: Option<&CudaSlice<f32>>| numbers.map_or(NULL, |it| it.device_ptr(stream).0);
        let longest = pictures.iter().map(|picture| picture.count() + 1).max().unwrap_or(1);
        let tiles = blocks([longest.div_ceil(64), self.width() / HEAD, pictures.len()]);
        // SAFETY: the arguments follow kernels.cu, and `lane` sized each buffer for its widest use.
        unsafe {
            let normalise = |norm: &Scaling, last: Option<&Layer>, output: u64| -> Outcome<()> {
                launch!(stream, card.normalise, threads(32 * tokens),
                    state, &address(last.map(|it| &it.biases)), &norm.gains, &norm.biases, &output,
                    &norm.epsilon, &(tokens as i32), &(width / 2));
                Ok(())
            };
            launch!(stream, card.embed, blocks([tokens, 1, 1]),
                &lane.pixels, &lane.taps, &self.colour_scales, &self.class_token, &self.positions,
                &self.projection.biases, state, rows, &(PATCH_LENGTH as i32),
                &(self.projection.inputs as i32), &(self.grid as i32), &width);
            self.projection.apply(on, tokens, rows, state)?;
            let mut last = None;
            for block in &self.blocks {
                normalise(&block.norms[0], last, rows.device_ptr(stream).0)?;
                block.queries_keys_values.apply(on, tokens, rows, projected)?;
                launch!(stream, card.attend, tiles,
                    projected, &block.queries_keys_values.biases, &lane.starts, &lane.log_sizes, rows, &width);
                block.attention_output.apply(on, tokens, rows, state)?;
                normalise(&block.norms[1], Some(&block.attention_output), rows.device_ptr(stream).0)?;
                block.expansion.apply(on, tokens, rows, hidden)?;
                block.gate.iter().try_for_each(|gate| gate.apply(on, tokens, rows, projected))?;
                let gates = block.gate.as_ref().map_or(NULL, |_| projected.device_ptr(stream).0);
                let (columns, eights) = (block.expansion.outputs(), tokens * block.expansion.outputs() / 8);
                launch!(stream, card.activate, threads(eights),
                    hidden, &block.expansion.biases, &gates, &address(block.gate.as_ref().map(|it| &it.biases)),
                    &(eights as i32), &(columns as i32));
                block.contraction.apply(on, tokens, hidden, state)?;
                last = Some(&block.contraction);
            }
            normalise(&self.norm, last, NULL)
        }
    }
}
