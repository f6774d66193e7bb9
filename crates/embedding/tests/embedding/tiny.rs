//! A network of two layers with random weights, so that tests need no download.

use std::{fs, path::Path};

use serde_json::{Map, json};

/// Writes `config.json` and `model.safetensors`. The seed decides the weights.
pub fn write_network(folder: &Path, seed: u64, has_swiglu: bool) {
    let (width, hidden) = (128, 384);
    let config = json!({
        "model_type": "dinov2", "hidden_size": width, "num_hidden_layers": 2,
        "num_attention_heads": 2, "mlp_ratio": 3, "patch_size": 14, "image_size": 70,
        "layer_norm_eps": 1e-6, "hidden_act": "gelu", "use_swiglu_ffn": has_swiglu,
    });
    let (mut header, mut data, mut state) = (Map::new(), Vec::new(), seed);
    let mut add = |name: String, shape: &[usize], mean: f32, spread: f32| {
        let start = data.len();
        for _ in 0..shape.iter().product() {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            data.extend((mean + spread * ((state >> 40) as f32 / 8_388_608.0 - 1.0)).to_le_bytes());
        }
        let offsets = [start, data.len()];
        header.insert(name, json!({ "dtype": "F32", "shape": shape, "data_offsets": offsets }));
    };
    add("embeddings.cls_token".into(), &[1, 1, width], 0.0, 0.1);
    add("embeddings.position_embeddings".into(), &[1, 26, width], 0.0, 1.0);
    let mut layers = vec![
        ("embeddings.patch_embeddings.projection".to_owned(), vec![width, 3, 14, 14]),
        ("layernorm".to_owned(), vec![width]),
    ];
    for block in ["encoder.layer.0", "encoder.layer.1"] {
        let mut layer =
            |name, shape: &[usize]| layers.push((format!("{block}.{name}"), shape.into()));
        layer("norm1", &[width]);
        layer("norm2", &[width]);
        layer("attention.attention.query", &[width, width]);
        layer("attention.attention.key", &[width, width]);
        layer("attention.attention.value", &[width, width]);
        layer("attention.output.dense", &[width, width]);
        if has_swiglu {
            layer("mlp.weights_in", &[hidden * 4 / 3, width]);
            layer("mlp.weights_out", &[width, hidden * 2 / 3]);
        } else {
            layer("mlp.fc1", &[hidden, width]);
            layer("mlp.fc2", &[width, hidden]);
        }
        add(format!("{block}.layer_scale1.lambda1"), &[width], 0.7, 0.3);
        add(format!("{block}.layer_scale2.lambda1"), &[width], 0.7, 0.3);
    }
    for (name, shape) in layers {
        let inputs = shape[1..].iter().product::<usize>() as f32;
        let (mean, spread) = if shape.len() == 1 { (1.0, 0.3) } else { (0.0, 2.0 / inputs.sqrt()) };
        add(format!("{name}.weight"), &shape, mean, spread);
        add(format!("{name}.bias"), &shape[..1], 0.0, 0.1);
    }
    let header = serde_json::to_vec(&header).unwrap();
    let weights = [&(header.len() as u64).to_le_bytes()[..], &header, &data].concat();
    fs::create_dir_all(folder).unwrap();
    fs::write(folder.join("config.json"), config.to_string()).unwrap();
    fs::write(folder.join("model.safetensors"), weights).unwrap();
}
