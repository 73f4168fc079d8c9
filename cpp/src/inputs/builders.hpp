// The ways from jets to a network's inputs. A tagger names one; a new way is a new row.
#pragma once

#include <memory>

#include "inputs/offer.hpp"

namespace toptag {

struct Tensor {
  Tensor(const char* name, std::vector<std::int64_t> shape);

  const char* name;
  std::vector<std::int64_t> shape;
  std::size_t size;
  std::unique_ptr<float[]> values;
};

struct InputBuilder {
  std::string_view name;
  /// Stored taggers rely on every value that a builder gives, so any change is a new version.
  int version;
  /// The most jets that one call of the ONNX model takes.
  std::size_t batch_size;
  bool reads_subjets, reads_bjets;
  /// The ONNX model's inputs for the jets `rows` of a batch.
  std::vector<Tensor> (*build)(const JetBatch& jets, std::span<const std::int64_t> rows);
  /// Whether it also reads kinds and impact parameters, and can do without them and b-tags.
  bool takes_what_is_offered = false;

  /// What a batch must hold for it, of jets with this offer.
  CollectionFields collections(View view, Offer offer) const;
};

/// Null if this toptag has no such builder.
const InputBuilder* find_builder(std::string_view name, int version);

}  // namespace toptag
