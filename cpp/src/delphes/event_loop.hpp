// The RDataFrame event loop of the commands: blocks of events in parallel, and their results in
// input order.
#pragma once

#include <functional>

#include "delphes/event_reader.hpp"

namespace toptag {

/// What a job does with one block of events.
class BlockWork {
 public:
  virtual ~BlockWork() = default;
  /// For each event in turn. This and `finish` run on any one thread.
  virtual void add(EventReader& reader, std::int64_t entry) = 0;
  virtual void finish() = 0;
  /// Runs for one block at a time, in input order.
  virtual void write() = 0;
};

struct EventLoop {
  const std::vector<DelphesFile>& files;
  JetDefinition definition;
  Extras extras;
  std::int64_t max_block = 1000;
  /// The definition for each file, once `check_files` has chosen its b-tag and looked at its
  /// tracks.
  std::vector<JetDefinition> of_files;

  /// Throws unless every file that has events has all the leaves that the loop will read.
  void check_files(Progress& progress);
  /// `start` gives the work for a block of the numbered file. Only a few blocks for each thread are
  /// under way at a time, so memory does not grow with the input.
  void run(unsigned threads, Progress& progress,
           const std::function<std::unique_ptr<BlockWork>(std::size_t file)>& start) const;
};

}  // namespace toptag
