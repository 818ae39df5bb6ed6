package cli

import (
	"net/url"
	"os"
	"path/filepath"
)

// LoginFile is where the key of a sign-in to the server is kept. It need not exist.
func (c *Connection) LoginFile() (string, error) {
	dir, err := os.UserConfigDir()
	return filepath.Join(dir, "interlock", "logins", url.QueryEscape(c.Config.Address())+".key"), err
}

// savedLogin returns "" if there is none.
func (c *Connection) savedLogin() (key string) {
	if file, err := c.LoginFile(); err == nil {
		key, _ = ReadSecret(file) // The key is then sought elsewhere.
	}
	return key
}
