//! The network's `config.json`.

use serde::Deserialize;

use super::{PATCH, attention::HEAD, linear::BLOCK};

#[derive(Debug, Deserialize)]
pub(super) struct Config {
    pub hidden_size: usize,
    pub num_hidden_layers: usize,
    pub layer_norm_eps: f32,
    pub use_swiglu_ffn: bool,
    image_size: usize,
    hidden_act: String,
    mlp_ratio: usize,
    num_attention_heads: usize,
    patch_size: usize,
}

impl Config {
    pub fn parse(json: &[u8]) -> Result<Self, String> {
        let json: serde_json::Value = serde_json::from_slice(json).map_err(|e| e.to_string())?;
        if json["model_type"] != "dinov2" {
            return Err(format!("model_type is {}, not \"dinov2\"", json["model_type"]));
        }
        let config = Self::deserialize(json).map_err(|error| error.to_string())?;
        let require = |holds: bool, what: &str| holds.then_some(()).ok_or(what.to_owned());
        require((1..=256).contains(&config.num_hidden_layers), "there must be 1 to 256 layers")?;
        require((1..=256).contains(&config.num_attention_heads), "there must be 1 to 256 heads")?;
        require((1..=16).contains(&config.mlp_ratio), "mlp_ratio must be from 1 to 16")?;
        require(config.hidden_size == config.num_attention_heads * HEAD, "heads must be 64 wide")?;
        let widths = [config.hidden_size, config.feed_forward_size()];
        require(widths.iter().all(|width| width % BLOCK == 0), "widths must be multiples of 128")?;
        require(config.patch_size == PATCH, "patch_size must be 14")?;
        require((PATCH..=4096).contains(&config.image_size), "image_size must be 14 to 4,096")?;
        require(config.hidden_act == "gelu", "hidden_act must be \"gelu\"")?;
        require(config.layer_norm_eps > 0.0, "layer_norm_eps must be positive")?;
        Ok(config)
    }

    pub fn feed_forward_size(&self) -> usize {
        let size = self.hidden_size * self.mlp_ratio;
        if self.use_swiglu_ffn { (size * 2 / 3).next_multiple_of(8) } else { size }
    }

    /// Patches on a side of the pictures that the position embeddings were learned for.
    pub fn grid(&self) -> usize {
        self.image_size / PATCH
    }
}
