#pragma once

#include <TFile.h>

#include <filesystem>
#include <memory>
#include <string>

#include "delphes/records.hpp"

namespace toptag {

/// A TFile that leaves the host process as it found it.
///
/// It takes its path literally, stays out of ROOT's global lists and gDirectory, throws where ROOT
/// would print, and never makes the classes of a file that it reads known to ROOT.
class RootFile final : public TFile {
 public:
  static std::unique_ptr<RootFile> open(const std::filesystem::path& path);
  /// The same content gives the same bytes. Messages call the file `shown_as`.
  static std::unique_ptr<RootFile> create(const std::filesystem::path& path,
                                          const std::filesystem::path& shown_as);

  /// The newest cycle of an object, or null if there is none of that name and class.
  template <class T>
  T* find(const char* name) {
    return static_cast<T*>(find(name, T::Class_Name()));
  }
  /// Throws if a write has failed.
  void check() const;
  void finish();

  Bool_t WriteBuffer(const char* bytes, Int_t count) override;
  Int_t Recover() override { return 0; }

 private:
  RootFile(int descriptor, bool create, const std::filesystem::path& shown_as);
  TObject* find(const char* name, const char* class_name);
  InfoListRet GetStreamerInfoListImpl(bool) override;
  Int_t SysStat(Int_t descriptor, Long_t*, Long64_t* size, Long_t*, Long_t*) override;
  void DoError(int level, const char* location, const char* format, va_list values) const override;

  std::filesystem::path shown_as_;
  std::unique_ptr<RecordFile> records_;
  mutable std::string problem_;
};

}  // namespace toptag
