#include "delphes/leaf.hpp"

#include <TBasket.h>
#include <TBranch.h>
#include <TBuffer.h>

#include <algorithm>

namespace toptag {
namespace {

Error bad_basket(const std::filesystem::path& file, const std::string& leaf) {
  return corrupt(file, "the entries of " + leaf + " do not fit their basket");
}

bool starts_fit(const Basket& basket) {
  return basket.starts.front() == 0 && std::ranges::is_sorted(basket.starts) &&
         basket.starts.back() <= std::ssize(basket.content);
}

std::optional<Basket> copy_embedded(TBasket& stored) {
  const int header = stored.GetKeylen(), last = stored.GetLast();
  const TBuffer* buffer = stored.GetBufferRef();
  if (!buffer || !stored.GetEntryOffset() || header > last || last > buffer->BufferSize())
    return {};
  Basket basket{{buffer->Buffer() + header, buffer->Buffer() + last}, {}};
  for (int i = 0; i < stored.GetNevBuf(); ++i) {
    basket.starts.push_back(stored.GetEntryOffset()[i] - header);
  }
  basket.starts.push_back(last - header);
  return starts_fit(basket) ? std::optional(basket) : std::nullopt;
}

}  // namespace

Leaf Leaf::locate(TBranch& branch, EDataType type, const std::filesystem::path& file) {
  Leaf leaf{branch.GetName(), type};
  const int written = branch.GetWriteBasket();
  for (int i = 0; i < written; ++i) {
    leaf.first_entries.push_back(branch.GetBasketEntry()[i]);
    leaf.positions.push_back(branch.GetBasketSeek(i));
    leaf.sizes.push_back(branch.GetBasketBytes()[i]);
  }
  const TObjArray& held = *branch.GetListOfBaskets();
  auto* last =
      written < held.GetSize() ? dynamic_cast<TBasket*>(held.UncheckedAt(written)) : nullptr;
  if (last && last->GetNevBuf() > 0) {
    leaf.embedded = copy_embedded(*last);
    if (!leaf.embedded) throw bad_basket(file, leaf.name);
    leaf.first_entries.push_back(branch.GetEntries() - last->GetNevBuf());
  }
  leaf.first_entries.push_back(branch.GetEntries());
  if (leaf.first_entries.front() != 0 || !std::ranges::is_sorted(leaf.first_entries)) {
    throw bad_basket(file, leaf.name);
  }
  return leaf;
}

void LeafReader::load(std::int64_t entry) {
  const auto after = std::ranges::upper_bound(leaf_.first_entries, entry);
  if (after == leaf_.first_entries.end()) throw bad_basket(file_.path(), leaf_.name);
  const std::size_t index = after - leaf_.first_entries.begin() - 1;
  const std::int64_t entries = *after - *(after - 1);
  first_ = end_ = 0;
  if (index == leaf_.positions.size()) {
    basket_ = *leaf_.embedded;
  } else {
    // The header ends with the number of entries, the end of their values, and a flag byte.
    // After the values come a count and each entry's start. Positions include the header.
    const auto header = file_.read(leaf_.positions[index], leaf_.sizes[index], basket_.content);
    const unsigned char* trailer = header.last(9).data();
    const std::int64_t end = big_endian<std::int32_t>(trailer + 4) - std::ssize(header);
    if (big_endian<std::int32_t>(trailer) != entries || end < 0 ||
        end + 4 * (entries + 1) > std::ssize(basket_.content)) {
      throw bad_basket(file_.path(), leaf_.name);
    }
    basket_.starts.resize(entries + 1);
    for (std::int64_t i = 0; i < entries; ++i) {
      const auto start = big_endian<std::int32_t>(&basket_.content[end + 4 * (i + 1)]);
      basket_.starts[i] = start - std::ssize(header);
    }
    basket_.starts.back() = end;
    if (!starts_fit(basket_)) throw bad_basket(file_.path(), leaf_.name);
  }
  first_ = *(after - 1);
  end_ = *after;
}

LeafValues LeafReader::operator[](std::int64_t entry) {
  if (entry == decoded_) return {values_.data(), count_};
  if (entry < first_ || entry >= end_) load(entry);
  const unsigned char* bytes = basket_.content.data() + basket_.starts[entry - first_];
  const std::size_t size = basket_.starts[entry - first_ + 1] - basket_.starts[entry - first_];
  if (size > values_.size()) values_.resize(2 * size);
  visit_number_type(leaf_.type, [&]<class T>(T) {
    if (size % sizeof(T) != 0) throw bad_basket(file_.path(), leaf_.name);
    const std::size_t count = count_ = size / sizeof(T);
    T* values = reinterpret_cast<T*>(values_.data());
    for (std::size_t i = 0; i < count; ++i) {
      if constexpr (std::is_same_v<T, bool>) {
        values[i] = bytes[i];
      } else {
        values[i] = big_endian<T>(bytes + i * sizeof(T));
      }
    }
  });
  decoded_ = entry;
  return {values_.data(), count_};
}

}  // namespace toptag
