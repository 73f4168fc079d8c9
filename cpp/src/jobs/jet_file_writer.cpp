#include "jobs/jet_file_writer.hpp"

#include <TObjString.h>

namespace toptag {

JetFileWriter::JetFileWriter(const std::filesystem::path& output)
    : pending_(output), file_(RootFile::create(pending_.path(), output)) {}

void JetFileWriter::fill(const std::string& tree, const Table& table) {
  trees_.try_emplace(tree, *file_, tree.c_str(), table, TreeWriter::Lists::arrays)
      .first->second.fill(table);
}

std::string JetFileWriter::commit(Json record) {
  for (const auto& [name, tree] : trees_) record["checksums"][name] = tree.checksums();
  const TObjString stored(to_text(record).c_str());
  file_->WriteTObject(&stored, "toptag");
  file_->finish();
  pending_.commit();
  return stored.GetName();
}

}  // namespace toptag
