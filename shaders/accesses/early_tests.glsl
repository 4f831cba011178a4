// Stages: frag
#include "accesses/relay.glsl"

layout(early_fragment_tests) in;
