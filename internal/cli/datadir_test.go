package cli

import "testing"

func TestDefaultDir(t *testing.T) {
	t.Setenv("HOME", "/home/ada")
	for _, tc := range []struct {
		goos      string
		uid       int
		xdg, want string
	}{
		{"linux", 0, "/xdg", "/var/lib/interlock"},
		{"linux", 1000, "/xdg", "/xdg/interlock"},
		{"linux", 1000, "relative", "/home/ada/.local/share/interlock"},
		{"darwin", 501, "", "/home/ada/Library/Application Support/interlock"},
	} {
		t.Setenv("XDG_DATA_HOME", tc.xdg)
		if got, err := defaultDir(tc.goos, tc.uid); got != tc.want || err != nil {
			t.Errorf("%+v: got %q, %v", tc, got, err)
		}
	}
}
