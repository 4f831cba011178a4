# Run as a script. Writes the program's version, with a digest of its sources: shards of two programs must not merge.
file(GLOB_RECURSE sources RELATIVE ${ROOT} ${ROOT}/framework/*pp ${ROOT}/framework/*.py ${ROOT}/shaders/*
     ${ROOT}/suites/*pp ${ROOT}/suites/*.json ${ROOT}/suites/quick.txt)
list(FILTER sources EXCLUDE REGEX "^framework/(tests|tools)/|\\.pyc$")
foreach(source IN LISTS sources)
  file(SHA1 ${ROOT}/${source} digest)
  string(APPEND digests ${digest})
endforeach()
string(SHA1 digest "${digests}")
string(SUBSTRING ${digest} 0 10 digest)
file(CONFIGURE OUTPUT ${OUTPUT}
     CONTENT "namespace vksubpass {\nextern const char* const program_version = \"${VERSION}+${digest}\";\n}\n")
