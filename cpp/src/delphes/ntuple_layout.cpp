#include "delphes/ntuple_layout.hpp"

#include <xxhash.h>

namespace toptag {
namespace {

using std::int32_t, std::int64_t, std::uint16_t, std::uint32_t, std::uint64_t;

Error too_new(const RecordFile& file) {
  return {file.path(), "its RNTuple uses features that toptag does not know. Write it as a TTree."};
}

/// Where a packed envelope lies, and its length.
struct Link {
  ByteRange range;
  int64_t bytes;
};

/// A block of metadata under one checksum.
class Envelope : public Fields {
 public:
  Envelope(RecordFile& file, Link link, Bytes& content, uint64_t type)
      : Fields(unpacked(file, link, content), file.path()) {
    require(content.size() >= 16 && next_little<uint64_t>() == (content.size() << 16 | type));
    checksum = XXH3_64bits(content.data(), content.size() - 8);
    require(checksum == std::byteswap(big_endian<uint64_t>(&content[content.size() - 8])));
  }
  uint64_t checksum;

  std::string string() {
    const uint32_t length = next_little<uint32_t>();
    return {reinterpret_cast<const char*>(take(length)), length};
  }
  ByteRange locator() {
    const int32_t bytes = next_little<int32_t>();
    require(bytes >= 0);
    return {next_little<int64_t>(), bytes};
  }
  /// A frame starts with its length, so that what later versions add at its end can be skipped.
  void record(const std::function<void()>& read) { frame(1, read); }
  void list(const std::function<void()>& read_item) {
    frame(-1, [&] {
      for (uint32_t left = next_little<uint32_t>(); left > 0; --left) read_item();
    });
  }
  void records(const std::function<void()>& read) {
    list([&] { record(read); });
  }

 private:
  static const Bytes& unpacked(RecordFile& file, Link link, Bytes& content) {
    const auto [position, bytes] = link.range;
    file.unpack(position, file.read_raw(position, bytes), link.bytes, content);
    return content;
  }
  void frame(int sign, const std::function<void()>& read) {
    const int64_t start = offset(), length = next_little<int64_t>();
    require(-max_record_bytes < length && length < max_record_bytes);
    read();
    take(start + sign * length - offset());
  }
};

void read_schema(Envelope& from, NtupleLayout& layout) {
  from.records([&] {
    from.take(8);  // The versions of the field and its type.
    NtupleLayout::Field field{.parent = from.next_little<uint32_t>()};
    field.role =
        static_cast<NtupleLayout::Field::Role>(std::min<int>(from.next_little<uint16_t>(), 3));
    const bool is_array = from.next_little<uint16_t>() & 1;
    field.name = from.string();
    from.string(), from.string(), from.string();  // Its type, an alias and a description.
    if (is_array) field.repeats = from.next_little<int64_t>();
    from.require(field.parent <= layout.fields.size() && field.repeats >= 0);
    layout.fields.push_back(field);
  });
  const auto attach = [&](uint32_t column, uint32_t field) {
    from.require(column < layout.columns.size() && field < layout.fields.size());
    layout.fields[field].columns.push_back(column);
  };
  from.records([&] {
    layout.columns.push_back(Encoding::of(from.next_little<uint16_t>()));
    from.take(2);  // Its bits.
    attach(layout.columns.size() - 1, from.next_little<uint32_t>());
    if (from.next_little<uint16_t>() & 1) layout.columns.back().reset();  // It starts late.
  });
  from.records([&] {  // Fields that show the columns of others.
    const uint32_t column = from.next_little<uint32_t>();
    attach(column, from.next_little<uint32_t>());
  });
}

void read_page_list(Envelope& from, NtupleLayout& layout) {
  from.records([&] {
    const int64_t first = from.next_little<int64_t>(), count = from.next_little<int64_t>();
    from.require(first == layout.first_entries.back() && count >= 0 && count < max_record_bytes);
    layout.first_entries.push_back(first + count);
  });
  from.list([&] {
    auto& of_cluster = layout.pages.emplace_back();
    from.list([&] {
      auto& of_column = of_cluster.emplace_back();
      from.list([&] {
        const int64_t count = from.next_little<int32_t>();  // Negative if a checksum follows.
        of_column.push_back({from.locator(), std::abs(count), count < 0});
        if (count < 0) of_column.back().range.bytes += 8;
      });
    });
  });
  from.require(layout.pages.size() + 1 == layout.first_entries.size());
}

std::pair<Link, Link> read_anchor(RecordFile& file, const StoredObject& anchor) {
  Bytes content;
  file.read_record(anchor.position, anchor.bytes, content);
  Fields fields(content, file.path());
  constexpr int64_t class_header = 6, checksum_bytes = 8;
  fields.take(class_header);
  if (fields.next<uint16_t>() != 1) throw too_new(file);
  fields.take(6);  // The lesser parts of the version.
  const auto link = [&] {
    return Link{{fields.next<int64_t>(), fields.next<int64_t>()}, fields.next<int64_t>()};
  };
  const Link header = link(), footer = link();
  fields.take(std::ssize(content) - checksum_bytes - fields.offset());
  const uint64_t checksum = XXH3_64bits(&content[class_header], fields.offset() - class_header);
  fields.require(fields.next<uint64_t>() == checksum);
  return {header, footer};
}

}  // namespace

NtupleLayout::NtupleLayout(RecordFile& file, const StoredObject& anchor) {
  const auto [header_link, footer_link] = read_anchor(file, anchor);
  Bytes header_bytes, footer_bytes, list_bytes;
  Envelope header(file, header_link, header_bytes, 1), footer(file, footer_link, footer_bytes, 2);
  if (header.next<uint64_t>() != 0 || footer.next<uint64_t>() != 0) throw too_new(file);
  header.string(), header.string(), header.string();  // Its name, description and writer.
  read_schema(header, *this);

  footer.require(footer.next_little<uint64_t>() == header.checksum);
  footer.record([&] { read_schema(footer, *this); });  // Fields that were added later.
  std::vector<Link> links;
  std::vector<ByteRange> ranges;
  footer.records([&] {
    footer.take(20);  // The entries and clusters that the page list covers.
    const int64_t bytes = footer.next_little<int64_t>();
    links.push_back({ranges.emplace_back(footer.locator()), bytes});
  });
  file.read_ahead(ranges);
  for (const Link& link : links) {
    Envelope list(file, link, list_bytes, 3);
    list.require(list.next_little<uint64_t>() == header.checksum);
    read_page_list(list, *this);
  }
}

}  // namespace toptag
