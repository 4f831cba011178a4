#version 450
// For a pipeline that exists only so that a draw can be recorded.
void main() {}
