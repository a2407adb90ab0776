package org.apache.hadoop.mapred;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.security.TokenCache;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;

/** Arguments of the form name=value, and the job that conf=, set= and key= describe. */
public final class OracleArgs {
  private final String[] args;

  public OracleArgs(String[] args) {
    this.args = args;
  }

  public List<String> all(String name) {
    List<String> values = new ArrayList<>();
    for (String arg : args) {
      if (arg.startsWith(name + "=")) {
        values.add(arg.substring(name.length() + 1));
      }
    }
    return values;
  }

  public String one(String name) {
    return all(name).get(0);
  }

  /** Loads the job, and gives its spill key to the current user as YarnChild does. */
  public JobConf job() throws IOException {
    JobConf job = new JobConf();
    for (String file : all("conf")) {
      job.addResource(new Path(new File(file).toURI()));
    }
    for (String setting : all("set")) {
      String[] pair = setting.split("=", 2);
      job.set(pair[0], pair[1]);
    }
    byte[] key = all("key").isEmpty() ? new byte[0] : Files.readAllBytes(new File(one("key")).toPath());
    Credentials credentials = new Credentials();
    TokenCache.setEncryptedSpillKey(key, credentials);
    UserGroupInformation.getCurrentUser().addCredentials(credentials);
    return job;
  }
}
