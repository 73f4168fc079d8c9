#include "delphes/leaf.hpp"

#include <TBasket.h>
#include <TBranch.h>
#include <TBuffer.h>

#include <algorithm>

namespace toptag {
namespace {

bool starts_fit(const Basket& basket) {
  return basket.starts.front() == 0 && std::ranges::is_sorted(basket.starts) &&
         basket.starts.back() <= std::ssize(basket.content);
}

/// For entries of one length, whose values end at `end`.
bool space_evenly(Basket& basket, std::int64_t entries, std::int64_t bytes, std::int64_t end) {
  if (bytes <= 0 || end % bytes != 0 || end / bytes != entries) return false;
  basket.starts.resize(entries + 1);
  for (std::int64_t i = 0; i <= entries; ++i) basket.starts[i] = i * bytes;
  return true;
}

bool copy_embedded(const Leaf& leaf, TBasket& stored, Basket& basket) {
  const int header = stored.GetKeylen(), last = stored.GetLast();
  const TBuffer* buffer = stored.GetBufferRef();
  if (!buffer || header > last || last > buffer->BufferSize()) return false;
  basket.content.assign(buffer->Buffer() + header, buffer->Buffer() + last);
  if (leaf.form == Leaf::Form::fixed) {
    return space_evenly(basket, stored.GetNevBuf(), leaf.item_bytes, last - header);
  }
  if (!stored.GetEntryOffset()) return false;
  for (int i = 0; i < stored.GetNevBuf(); ++i) {
    basket.starts.push_back(stored.GetEntryOffset()[i] - header);
  }
  basket.starts.push_back(last - header);
  return starts_fit(basket);
}

// The header ends with the number of entries, the end of their values, and a flag byte. After the
// values come a count and each entry's start. Positions include the header.
bool read_basket(const Leaf& leaf, ByteRange range, std::int64_t entries, RecordFile& file,
                 Basket& basket) {
  const auto header = file.read_record(range.position, range.bytes, basket.content);
  const unsigned char* trailer = header.last(9).data();
  const std::int64_t end = big_endian<std::int32_t>(trailer + 4) - std::ssize(header);
  const std::int64_t size = basket.content.size();
  if (big_endian<std::int32_t>(trailer) != entries || end < 0 || end > size) return false;
  if (leaf.form == Leaf::Form::fixed) return space_evenly(basket, entries, leaf.item_bytes, end);
  if (end + 4 * (entries + 1) > size) return false;
  basket.starts.resize(entries + 1);
  for (std::int64_t i = 0; i < entries; ++i) {
    const auto start = big_endian<std::int32_t>(&basket.content[end + 4 * (i + 1)]);
    basket.starts[i] = start - std::ssize(header);
  }
  basket.starts.back() = end;
  return starts_fit(basket);
}

bool read_cluster(const Leaf& leaf, const LeafCluster& cluster, std::int64_t entries,
                  RecordFile& file, Basket& basket) {
  basket.content = cluster.values.read(file);
  const std::int64_t size = basket.content.size();
  if (!cluster.ends) return space_evenly(basket, entries, leaf.item_bytes, size);
  const Bytes ends = cluster.ends->read(file);
  const int width = cluster.ends->encoding.bytes();
  if (std::ssize(ends) != entries * width) return false;
  Fields fields(ends, file.path());
  basket.starts = {0};
  for (std::int64_t i = 0; i < entries; ++i) {
    const std::int64_t end = fields.position(width == 8);
    if (end < 0 || end > size / leaf.item_bytes) return false;
    basket.starts.push_back(end * leaf.item_bytes);
  }
  return starts_fit(basket) && basket.starts.back() == size;
}

}  // namespace

Error bad_basket(const std::filesystem::path& file, const Leaf& leaf) {
  return corrupt(file, "the entries of " + leaf.name + " do not fit their basket");
}

void Leaf::locate(TBranch& branch, const std::filesystem::path& file) {
  const int written = branch.GetWriteBasket();
  for (int i = 0; i < written; ++i) {
    first_entries.push_back(branch.GetBasketEntry()[i]);
    positions.push_back(branch.GetBasketSeek(i));
    sizes.push_back(branch.GetBasketBytes()[i]);
  }
  const TObjArray& held = *branch.GetListOfBaskets();
  auto* last =
      written < held.GetSize() ? dynamic_cast<TBasket*>(held.UncheckedAt(written)) : nullptr;
  if (last && last->GetNevBuf() > 0) {
    if (!copy_embedded(*this, *last, embedded.emplace())) throw bad_basket(file, *this);
    first_entries.push_back(branch.GetEntries() - last->GetNevBuf());
  }
  first_entries.push_back(branch.GetEntries());
  if (first_entries.front() != 0 || !std::ranges::is_sorted(first_entries)) {
    throw bad_basket(file, *this);
  }
}

std::size_t Leaf::basket_at(std::int64_t entry) const {
  return std::ranges::upper_bound(first_entries, entry) - first_entries.begin() - 1;
}

std::vector<ByteRange> Leaf::ranges(std::size_t basket) const {
  if (basket < positions.size()) return {{positions[basket], sizes[basket]}};
  std::vector<ByteRange> all;
  if (basket >= clusters.size()) return all;
  const auto& [values, ends] = clusters[basket];
  for (const Page& page : values.pages) all.push_back(page.range);
  for (std::size_t i = 0; ends && i < ends->pages.size(); ++i) all.push_back(ends->pages[i].range);
  return all;
}

void Leaf::read(std::size_t basket, RecordFile& file, Basket& into) const {
  if (basket + 1 >= first_entries.size()) throw bad_basket(file.path(), *this);
  if (embedded && basket == positions.size()) {
    into = *embedded;
    return;
  }
  const std::int64_t entries = first_entries[basket + 1] - first_entries[basket];
  const bool fits = form == Form::pages
                        ? read_cluster(*this, clusters[basket], entries, file, into)
                        : read_basket(*this, ranges(basket)[0], entries, file, into);
  if (!fits) throw bad_basket(file.path(), *this);
}

}  // namespace toptag
